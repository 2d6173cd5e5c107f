# These programs treat each of several files as they would treat one. Others may take the second for their output.
id: fix-xargs-batch
when: >-
  finding.program == 'xargs' && finding.task in ['md5sum', 'sha1sum', 'sha256sum', 'sha512sum', 'b2sum', 'cksum',
  'gzip', 'gunzip', 'bzip2', 'xz', 'rm', 'touch', 'chmod', 'chown', 'stat', 'file', 'cat'] && !finding.replaces
say: "Give xargs -n 100, so that each {finding.task} takes many files."
fix:
  for: start-bound
  remove: [-n, --max-args]
  add: -n100
tests:
  - given: { finding.program: xargs, finding.task: md5sum, finding.replaces: false }
    expect: fires
  - given: { finding.program: xargs, finding.task: convert }
    expect: quiet
