export async function agent(_options: {
  name?: string;
  cores?: number;
  cpus?: string;
  memory?: number;
  label?: Record<string, string>;
}): Promise<void> {}
