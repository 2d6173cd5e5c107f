export interface Done {
  values: unknown[];
  taskSeconds: number;
  taskSquares: number;
  /** The chunk also waited for its thread to start, so it tells nothing of the cost of a message. */
  cold?: boolean;
}

export interface Failed {
  /** The item's place in its chunk. */
  failedAt: number;
  cause: unknown;
}

export type Outcome = Done | Failed;

/** One worker. It holds one chunk at a time, and `run` never rejects. */
export interface Runner {
  run(items: unknown[]): Promise<Outcome>;
  close(): void;
}
