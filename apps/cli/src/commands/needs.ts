export async function needs(_job: string, _options: { json?: boolean }): Promise<void> {}
