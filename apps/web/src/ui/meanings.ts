// What each figure on a screen means. The metrics' own meanings are in the protocol's catalogue.
export const MEANINGS = {
  Elapsed: 'Time on the clock since the job started.',
  'CPU time': 'The time that cores spent on the job, added up over all its threads and processes.',
  'Average use': 'CPU time over elapsed time: how many cores the job kept busy.',
  'Peak memory': 'The most that the job held at once. Shared pages count once, and file cache does not count.',
  'GPU busy': 'The share of its GPU time in which a kernel of the job ran, however little of the card that used.',
  'GPU time wasted': 'The time in which the job had a card, and nothing ran on it.',
  'GPU memory': 'The most that the job held on any one card.',
  'GPU energy': 'What its cards drew while nobody else used them, busy or not.',
  'Where the time went':
    'The cores that the job was given, times its time. Each of those core-seconds is in one class.',

  'Predicted gain': 'The throughput that the model expects after the change, over that before. 2× is twice as fast.',
  'Measured gain': 'The throughput after the change, over that before. 2× is twice as fast.',
  '95% interval': 'The range in which the true gain should lie, given how much throughput varied each second.',
  'Asked for': 'The value that was last requested.',
  Actual: 'The value in force. It follows a request once running tasks allow.',
  Now: 'The present setting, with the throughput that was measured or predicted there.',
  Economical: 'The setting that best trades speed against the workers that it takes.',
  Fastest: 'The least setting that comes close to the best throughput on offer. The advice aims for it.',

  Busy: 'The share of the time that the stage’s workers hold an item.',
  Blocked: 'The share of the time that they cannot go on, because the next stage has no room.',
  'Parallel efficiency':
    'The share of the time that ranks spend outside MPI, on average. It is the other two multiplied.',
  'Load balance': 'The mean useful time of the ranks over that of the busiest. 1 is perfectly even.',
  'Communication efficiency': 'The share of the time that the busiest rank spends outside MPI.',
  'Cost of the search': 'The CPU time that finer metrics and profiles take. The search keeps within its allowance.',
  'Samples in its own code': 'How often the profiler found this function itself running, not those that it calls.',

  Requested: 'What the job was submitted with.',
  Predicted: 'What earlier runs like it said that it would need, with the likely range.',
  Used: 'Its peak memory, its time, and the cores that it kept busy or waited for.',
  'Files named': 'The size of the files that the command names.',
  Read: 'All the bytes that the job read from files and pipes.',
  'Tasks seen':
    'The tasks of its farms. A count made from outside may miss brief ones, and then says “about” or “at least”.',
  'Cores reserved': 'The cores that a host would keep for the job.',
  'Memory reserved': 'The memory that a host would keep for the job.',
  'Expected time': 'How long earlier runs say that it would take.',

  'Cores for new jobs': 'On idle hosts: the cores that neither an owner nor another pool job takes.',
  'Memory for new jobs': 'On idle hosts: the memory that is neither in use nor reserved.',
  'Jobs on hosts': 'The pool’s jobs that are running or starting.',
  'Reports saved': 'The share of samples that needed no message, since an agent reports only when its load moves.',
  Load: 'The share of the host’s CPUs that its owner’s work takes, and that the pool’s jobs take.',
  Free: 'What a new job could have, of what the host offers.',
  Limits: 'Whether the agent can hold a job to the cores and memory that it asked for. That needs a cgroup.',

  Mode: 'Whether the rule is off, is only recorded (shadow), advises, or may also be applied by the tuner (act).',
  Health: 'How the rule fares on the jobs that run now. “No data” means that a job lacks a metric that it reads.',
  Fired: 'How often the rule began to hold on a job, in shadow too.',
  Applied: 'The changes that it led to, by a person or by the tuner.',
  Helped: 'Its changes that were measured to raise throughput.',
  Hurt: 'Its changes that were measured to lower throughput.',
  'Prediction error': 'The median gap between the gain that was predicted and the one that was measured.',
};

export type TermName = keyof typeof MEANINGS;
