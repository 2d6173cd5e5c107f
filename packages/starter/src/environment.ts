// Reading the numbers that a launcher leaves in a job's environment.
export type Environment = Record<string, string | undefined>;

export const digits = (text: string | undefined) => (text && /^\d{1,10}$/.test(text) ? text : null);
export const wholeNumber = (text: string | undefined) => (digits(text) === null ? undefined : Number(text));
