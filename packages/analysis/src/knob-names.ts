// The knobs that the models speak of.
export const WORKERS_KNOB = 'workers';
export const CHUNK_KNOB = 'chunk';
export const CUTOFF_KNOB = 'cutoff';
export const THREADS_KNOB = 'threads';
