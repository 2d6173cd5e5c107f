import java.util.stream.IntStream;

/** Keeps a large cache and churns it, or with "primes" computes on every core. */
public class Cache {
  record Entry(long key, long[] value) {}

  static boolean isPrime(int number) {
    for (int factor = 2; factor * factor <= number; factor++) if (number % factor == 0) return false;
    return true;
  }

  public static void main(String[] words) {
    if (words.length > 0) {
      System.out.println(IntStream.range(0, 64).parallel()
          .mapToLong(part -> IntStream.range(0, 250_000).filter(at -> isPrime(at * 64 + part | 1)).count()).sum());
      return;
    }
    Entry[] cache = new Entry[1_500_000];
    for (int turn = 0; turn < 20_000_000; turn++) cache[turn % cache.length] = new Entry(turn, new long[4]);
    System.out.println(cache[0].key());
  }
}
