export interface AgentOptions {
  name?: string;
  cores?: number;
  cpus?: string;
  memoryBytes?: number;
  labels: Record<string, string>;
}
