import { Button, Checkbox, Group, SegmentedControl, Textarea, TextInput } from '@mantine/core';
import { formatBytes } from '@scansion/protocol';
import { IconSend } from '@tabler/icons-react';
import { type ChangeEvent, useEffect, useRef } from 'react';
import { Notice } from '../../ui/Notice.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import type { Field } from './draft.ts';
import { Launcher } from './Launcher.tsx';
import styles from './submit.module.css';
import { BLANK_DRAFT, type Submission } from './useSubmission.ts';

const SOURCES = [
  { value: 'form', label: 'Form' },
  { value: 'file', label: 'Job file' },
];
const EXAMPLE_FILE = 'command: ./solve input.dat\ncores: 4\nmemory: 8G\nrequire:\n  - labels.rack == "one"';
const CODE = { classNames: { input: styles.code } };

function bind({ draft, edit, fault }: Submission, field: Field | 'file') {
  return {
    value: draft[field],
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      edit({ [field]: event.currentTarget.value }),
    error: fault?.field === field && fault.cause,
    errorProps: { role: 'alert' },
    inputWrapperOrder: ['label' as const, 'input' as const, 'error' as const, 'description' as const],
    autoComplete: 'off',
    autoCapitalize: 'off',
    spellCheck: false,
  };
}

function Fields({ submission }: { submission: Submission }) {
  const { draft, edit, trial } = submission;
  const field = (name: Field) => bind(submission, name);
  const askedBytes = draft.memory.trim() && trial?.spec.memoryBytes;
  return (
    <>
      <TextInput
        label="Command"
        placeholder="./solve input.dat"
        description="No shell runs it. For a pipe, write sh -c '…'."
        autoFocus
        {...CODE}
        {...field('command')}
      />
      <div className={styles.row}>
        <TextInput
          label="Cores"
          inputMode="numeric"
          placeholder="Automatic"
          description="A whole number."
          {...field('cores')}
        />
        <TextInput
          label="Memory"
          placeholder="Automatic"
          description={askedBytes ? `Read as ${formatBytes(askedBytes)}.` : 'Such as 512M or 4G.'}
          {...field('memory')}
        />
        <TextInput
          label="GPUs"
          inputMode="numeric"
          placeholder="None"
          description="A whole number."
          {...field('gpus')}
        />
      </div>
      <div className={styles.row}>
        <TextInput label="Name" placeholder={trial?.spec.name ?? 'The program’s'} {...field('name')} />
        <TextInput label="Benchmark" placeholder="The job’s name" {...field('benchmark')} />
      </div>
      <Textarea
        label="Requirements"
        description={'CEL, one on each line, such as labels.rack == "one".'}
        autosize
        minRows={2}
        maxRows={8}
        {...CODE}
        {...field('require')}
      />
      <TextInput
        label="Rank"
        description="CEL, such as bench.float. The highest wins."
        placeholder="The host that should finish first"
        {...CODE}
        {...field('rank')}
      />
      <TextInput
        label="Directory"
        description="A whole path. Only a host that has it takes the job. To send files, use scansion submit."
        placeholder="The agent’s home"
        {...CODE}
        {...field('directory')}
      />
      <Checkbox
        label="Tune automatically"
        checked={draft.auto}
        onChange={(event) => edit({ auto: event.currentTarget.checked })}
      />
    </>
  );
}

export function SubmitForm({ submission }: { submission: Submission }) {
  const [, change] = useUrlState();
  const { source, fault, lastRefusal, isSending, send, edit } = submission;
  const form = useRef<HTMLFormElement>(null);
  // The field at fault may be out of sight of the button.
  useEffect(() => {
    if (lastRefusal) form.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
  }, [lastRefusal]);
  const sources = (
    <SegmentedControl
      size="xs"
      aria-label="Describe the job by"
      data={SOURCES}
      value={source}
      onChange={(value) => change({ from: value === 'file' ? value : undefined })}
    />
  );
  return (
    <Panel title="Submit a job" aside={sources}>
      <form
        ref={form}
        className={styles.form}
        onSubmit={(event) => {
          event.preventDefault();
          if (!isSending) send();
        }}
      >
        <Launcher submission={submission} />
        {source === 'form' ? (
          <Fields submission={submission} />
        ) : (
          <Textarea
            label="Job file"
            description="YAML, as for scansion submit -f."
            placeholder={EXAMPLE_FILE}
            autosize
            minRows={12}
            maxRows={28}
            {...CODE}
            {...bind(submission, 'file')}
          />
        )}
        {fault && !fault.field && <Notice tone="critical">{fault.cause}</Notice>}
        <Group gap={8}>
          <Button type="submit" leftSection={<IconSend size={17} />} loading={isSending}>
            Submit the job
          </Button>
          <Button
            variant="default"
            onClick={() => edit(source === 'file' ? { file: '' } : { ...BLANK_DRAFT, file: submission.draft.file })}
          >
            Clear
          </Button>
        </Group>
      </form>
    </Panel>
  );
}
