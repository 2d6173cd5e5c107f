export const JOB = "a job's id, or a name for its latest run";
export const examples = (...lines: string[]) => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

export const TUNABLE = "let an unchanged Python program's pools and BLAS threads be resized";
