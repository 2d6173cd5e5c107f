import type { Unit } from './units.ts';

export const BLOCK_CAUSES = [
  'pipeRead',
  'pipeWrite',
  'lock',
  'disk',
  'network',
  'timer',
  'child',
  'stopped',
  'unknown',
] as const;
export type BlockCause = (typeof BLOCK_CAUSES)[number];

interface MetricInfo {
  label: string;
  unit: Unit;
  meaning: string;
}

const metric = (label: string, unit: Unit, meaning: string): MetricInfo => ({ label, unit, meaning });

/** Every built-in metric. A metric that could not be measured is left out of a sample, never sent as zero. */
export const METRICS = {
  'sample.seconds': metric('Interval', 'seconds', 'The real time that this sample covers.'),
  'job.paused': metric('Paused', 'count', '1 if the job was paused during any of the sample.'),
  'cpu.cores': metric('Running', 'cores', 'CPU seconds used each second.'),
  'cpu.usableCores': metric('Usable', 'cores', 'The least of the affinity mask, the cpuset and the CPU quota.'),
  'cpu.waitingThreads': metric('Waiting for a core', 'threads', 'Threads that could run but had no core.'),
  'cpu.systemCores': metric('In the kernel', 'cores', 'The part of the CPU time that system calls and faults take.'),
  'cpu.throttledShare': metric('Throttled', 'share', "Share of the CPU quota's periods in which it ran out."),
  'cpu.switchesPerSecond': metric('Context switches', 'count', 'Times each second that a thread was given a core.'),

  'account.useful': metric('Useful', 'cores', "Cores shown to run the program's own code and its libraries."),
  'account.spinning': metric('Spinning', 'cores', 'Cores that wait busily, in OpenMP, BLAS, MPI or a spin lock.'),
  'account.runtime': metric(
    'Runtime',
    'cores',
    'Cores that collect garbage, compile, serialise tasks, start processes or call the CUDA driver.',
  ),
  'account.kernel': metric('Kernel', 'cores', 'Cores that handle page faults and system calls.'),
  'account.starved': metric(
    'Starved',
    'cores',
    'Cores that another program or a quota holds while threads wait for one.',
  ),
  'account.blocked': metric(
    'Blocked',
    'cores',
    'Cores left idle while a thread waits on a lock, a disk or the network, and those that wait for a GPU.',
  ),
  'account.idle': metric('Idle', 'cores', 'Cores with no thread for them.'),
  'account.unknown': metric('Unknown', 'cores', 'Cores whose use could not be looked into.'),

  'code.unseenCores': metric('Not sampled', 'cores', 'CPU time of which no sample shows what it does.'),
  'code.idleSpinningCores': metric('Idle spinning', 'cores', 'BLAS threads that spin while they have no work.'),
  'code.waitingSystemCores': metric(
    'Waiting in the kernel',
    'cores',
    'The part of the system time that is spinning, or may be.',
  ),
  'runtime.gcCores': metric('Collecting garbage', 'cores', "CPU time of a runtime's garbage collector."),
  'runtime.compileCores': metric('Compiling', 'cores', "CPU time of a runtime's just-in-time compiler."),
  'runtime.serialiseCores': metric(
    'Sending tasks',
    'cores',
    "CPU time in which a Python pool's parent sends tasks and takes results.",
  ),
  'runtime.startCores': metric(
    'Starting processes',
    'cores',
    'CPU time of starts and imports. For brief processes it is an estimate.',
  ),
  'runtime.heapBytes': metric('Heap', 'bytes', "What a JVM's heap holds, or the memory of another collected process."),
  'runtime.heapLimitBytes': metric('Heap limit', 'bytes', 'The most that the heap may hold, where that is known.'),
  'team.processes': metric(
    'Threaded processes',
    'count',
    'Busy processes that each have several BLAS or OpenMP threads.',
  ),
  'team.blasThreads': metric('BLAS threads', 'threads', 'Their busy threads, where they use BLAS.'),
  'team.openmpThreads': metric('OpenMP threads', 'threads', 'Their busy threads, where they use OpenMP.'),
  'team.threads': metric('Team', 'threads', 'The threads of OpenMP teams, awake or not.'),
  'team.serialCores': metric(
    'Lost to serial code',
    'cores',
    "A team's threads that wait while the first is outside any parallel region.",
  ),
  'team.unevenCores': metric('Lost to uneven work', 'cores', "A team's threads that wait for its busiest."),
  'team.busiestShare': metric(
    'Share of the work',
    'share',
    "The part of its team's parallel work that the busiest thread does.",
  ),
  'pool.workers': metric('Pool workers', 'count', "A Python pool's worker processes."),
  'pool.waitingWorkers': metric(
    'Waiting workers',
    'threads',
    'Python threads that wait on timers or the network, while the first collects their results.',
  ),
  'pool.workerCores': metric('Pool CPU', 'cores', 'Cores that those workers use or wait for.'),
  'pool.bytesPerSecond': metric('Pool traffic', 'bytes/s', 'Bytes that their parent sends and receives.'),
  'task.aloneShare': metric(
    'Left to run',
    'share',
    "Share of a farm's workers that have nothing to do while this task runs.",
  ),
  'stall.seconds': metric(
    'Stalled for',
    'seconds',
    'How long nothing has run, with no timer or outside peer to explain it.',
  ),

  'gpu.cards': metric('GPUs', 'count', 'Cards that the job was given, or has open.'),
  'gpu.busyCards': metric(
    'Busy',
    'count',
    'GPU time in which a kernel of the job runs, however little of the card it uses.',
  ),
  'gpu.idleCards': metric('Idle', 'count', 'GPU time in which nothing runs.'),
  'gpu.sharedCards': metric('Shared', 'count', "GPU time in which other programs' kernels run."),
  'gpu.unknownCards': metric(
    'Unknown',
    'count',
    'GPU time that the driver does not tell of, or that cannot be attributed.',
  ),
  'gpu.openedCards': metric('Opened GPUs', 'count', 'Cards on which a process of the job has a context.'),
  'gpu.unusedCards': metric('Unused GPUs', 'count', 'Cards on which the job has run nothing so far.'),
  'gpu.unusedSeconds': metric('Unused for', 'seconds', 'How long the job has had such a card.'),
  'gpu.workingCards': metric('Used GPUs', 'count', 'Cards on which it has run kernels, and whose use is known.'),
  'gpu.starvedCards': metric('Waiting GPUs', 'count', 'The idle time of those.'),
  'gpu.unevenCards': metric('Lost to uneven GPUs', 'count', 'The part of that which the busiest card does not have.'),
  'gpu.leastBusyShare': metric(
    'Least busy GPU',
    'share',
    'Share of the time in which the least busy of the cards in use runs its kernels.',
  ),
  'gpu.busiestShare': metric(
    'Share of the GPU work',
    'share',
    "The part of the job's GPU time that its busiest card has.",
  ),
  'gpu.throttledCards': metric('Throttled GPUs', 'count', 'Busy cards whose clocks are held down by power or heat.'),
  'gpu.memoryBytes': metric('GPU memory', 'bytes', "What the job's processes hold on its cards."),
  'gpu.watts': metric('GPU power', 'watts', 'What its cards draw, while nobody else uses them.'),
  'gpu.processes': metric('GPU processes', 'count', 'Processes with a context on a card.'),
  'gpu.feederCores': metric('Feeding the GPU', 'cores', 'CPU time of each such process, up to one core.'),
  'gpu.driverCores': metric(
    'In the CUDA driver',
    'cores',
    'CPU time in which threads wait for a card, or give it work.',
  ),
  'gpu.loaders': metric('Loader processes', 'count', 'Their children that run the same program, and are at work.'),
  'gpu.loaderCores': metric('Loader CPU', 'cores', 'CPU time of those children.'),

  'wait.sync': metric(
    'Synchronisation',
    'threads',
    'Working threads that wait for each other: on a lock, spinning or in MPI.',
  ),
  'wait.io': metric('I/O', 'threads', 'Threads that wait for a disk, a socket, or a pipe that leaves the job.'),
  'wait.unknown': metric('Unknown waits', 'threads', 'Threads that may be held up, on a kernel that does not tell.'),
  'wait.spinningCores': metric(
    'Spinning',
    'cores',
    'The part of the CPU time in which threads or ranks spin for each other.',
  ),
  'blocked.pipeRead': metric('Reading a pipe', 'threads', 'Threads waiting for input from a pipe.'),
  'blocked.pipeWrite': metric('Writing a pipe', 'threads', 'Threads waiting for room in a pipe.'),
  'blocked.lock': metric('Lock', 'threads', 'Threads asleep on a lock or a condition, idle helpers included.'),
  'blocked.disk': metric('Disk', 'threads', 'Threads waiting for storage.'),
  'blocked.network': metric('Network or poll', 'threads', 'Threads waiting on a socket, or in poll or select.'),
  'blocked.timer': metric('Timer', 'threads', 'Threads asleep for a set time.'),
  'blocked.child': metric('Waiting for a child', 'threads', 'Threads waiting for a child process to end.'),
  'blocked.stopped': metric('Stopped', 'threads', 'Threads stopped by a signal or a debugger.'),
  'blocked.unknown': metric('Unknown', 'threads', 'Blocked threads whose cause was not seen.'),
  'memory.bytes': metric('Memory', 'bytes', 'Memory in use. Shared pages count once; file cache does not count.'),
  'memory.majorFaultsPerSecond': metric('Page-ins', 'count', 'Page faults each second that had to wait for storage.'),
  'memory.faultsPerSecond': metric('Page faults', 'count', 'Page faults of both kinds each second.'),
  'memory.growthBytesPerSecond': metric(
    'Memory growth',
    'bytes/s',
    'The rate at which memory has climbed, while that is steady.',
  ),
  'memory.growthSeconds': metric('Growing for', 'seconds', 'How long it has climbed so.'),
  'memory.stallShare': metric('Memory stalls', 'share', 'Share of the time that some thread stalled for memory.'),
  'memory.limitBytes': metric('Memory limit', 'bytes', "The tightest limit among the job's cgroups."),
  'memory.limitHitsPerSecond': metric('At the limit', 'count', 'Times each second that the limit forced pages out.'),
  'memory.roomBytes': metric('Room', 'bytes', "What the job's cgroups would still give it. File cache counts as room."),
  'io.callsPerSecond': metric('I/O calls', 'count', 'Read and write calls each second.'),
  'io.readBytesPerSecond': metric('Read', 'bytes/s', 'Bytes read from files and pipes, cached or not.'),
  'io.writeBytesPerSecond': metric('Written', 'bytes/s', 'Bytes written to files and pipes.'),
  'disk.readBytesPerSecond': metric('Read from disk', 'bytes/s', 'Bytes fetched from storage.'),
  'disk.writeBytesPerSecond': metric('Written to disk', 'bytes/s', 'Bytes sent on their way to storage.'),
  'threads.count': metric('Threads', 'count', 'Threads alive at the sample.'),
  'processes.count': metric('Processes', 'count', 'Processes alive at the sample.'),
  'processes.startsPerSecond': metric('Starts', 'count', 'Processes started each second, at most.'),
  'host.cores': metric('Host cores', 'cores', 'Cores that the host has online.'),
  'host.busyCores': metric('Whole host', 'cores', 'Cores kept busy by everything on the host.'),
  'host.idleCores': metric('Idle', 'cores', 'Idle cores that the job is allowed to use.'),
  'host.idleCoresElsewhere': metric('Idle elsewhere', 'cores', 'Idle cores that waiting threads are pinned away from.'),
  'host.memoryUsedBytes': metric('Host in use', 'bytes', 'Memory in use on the host, less what can be reclaimed.'),
  'host.memoryAvailableBytes': metric('Host available', 'bytes', 'Memory that the host can give without swapping.'),
  'search.cores': metric('Search cost', 'cores', 'CPU time that the finer metrics and profiles take.'),
  'mpi.usefulShare': metric('Useful', 'share', 'Share of the time that a rank spends outside MPI.'),
  'mpi.pointToPointShare': metric('Point to point', 'share', 'Share of the time that a rank sends and receives.'),
  'mpi.waitShare': metric('Waits', 'share', 'Share of the time that a rank waits for or tests requests.'),
  'mpi.collectiveShare': metric('Collectives', 'share', 'Share of the time that a rank spends in collectives.'),
  'mpi.callsPerSecond': metric('MPI calls', 'count', 'MPI calls finished each second.'),
  'mpi.bytesPerSecond': metric('MPI bytes', 'bytes/s', 'Bytes handed to MPI calls each second.'),
  'farm.generation': metric('Farm number', 'count', 'Counts up when another farm takes over in the same job.'),
  'farm.workers': metric('Workers', 'count', 'Tasks that the farm may run at once.'),
  'farm.busyWorkers': metric('Busy workers', 'count', 'Workers that held a task, averaged over the sample.'),
  'farm.tasksStarted': metric('Tasks started', 'count', 'Tasks seen to start during the sample.'),
  'farm.tasksPerSecond': metric('Tasks', 'tasks/s', 'Tasks finished each second. Absent if too short to count.'),
  'farm.taskSeconds': metric('Task time', 'seconds', 'Mean time of the tasks that finished.'),
  'farm.taskDeviationSeconds': metric('Task time spread', 'seconds', 'Standard deviation of those times.'),
  'farm.taskPeakBytes': metric('Task memory', 'bytes', 'The most memory that one task had, once one has finished.'),
  'farm.cpuCores': metric('Farm CPU', 'cores', 'Cores that the master and its workers kept busy.'),
  'farm.bytesPerSecond': metric('Task bytes', 'bytes/s', 'Bytes that the farm read and wrote.'),
  'farm.itemsPerMessage': metric('Chunk', 'count', 'Items in each message to a worker.'),
  'farm.messageSeconds': metric('Message cost', 'seconds', 'Time that a worker loses to each message.'),
  'farm.masterShare': metric('Master busy', 'share', 'Share of the time that the master hands out and collects work.'),
  'farm.blockedWorkers': metric('Blocked workers', 'count', 'Free workers held back because their output is full.'),
  'farm.queuedTasks': metric('Queue', 'count', 'Tasks that wait for a worker.'),
  'farm.doneTasks': metric('Done', 'count', 'Tasks finished so far.'),
  'farm.totalTasks': metric('Total', 'count', 'All the tasks, where that is known.'),
} as const satisfies Record<string, MetricInfo>;

export type Metric = keyof typeof METRICS;
export type MetricValues = Partial<Record<Metric, number>>;

const SAME_FOR_ALL =
  /^(host\.|gpu\.\w*[cC]ards$|sample\.|job\.|cpu\.usableCores$|memory\.limit|farm\.(generation|itemsPerMessage)$)/;

/** Whether the values of starters that share a host are parts of one amount. A tool's own metric is not known to be. */
export function addsUp(name: string): boolean {
  const unit = Object.hasOwn(METRICS, name) ? METRICS[name as Metric].unit : 'share';
  return unit !== 'share' && unit !== 'seconds' && !SAME_FOR_ALL.test(name);
}
