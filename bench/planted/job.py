"""job.py MODE: a Python program with one known fault, or none. It stops by itself after a minute."""
import os
import signal
import sqlite3
import sys
import threading


def compute():
    while True:
        sum(n * n for n in range(100_000))


def gil():
    for _ in range(3):
        threading.Thread(target=compute).start()


def commits():
    database = sqlite3.connect("rows.db")
    database.execute("create table if not exists rows (body)")
    while True:
        database.execute("insert into rows values (zeroblob(100))")
        database.commit()


def unbuffered():
    source = os.open("/dev/urandom", os.O_RDONLY)
    while True:
        os.read(source, 4)


def words():
    for line in sys.stdin:
        print(sum(ord(letter) for letter in line))


signal.alarm(60)
globals()[sys.argv[1]]()
