import { commandToRunAgain, isActive, type Job } from '@scansion/protocol';
import { type CSSProperties, memo, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { useHidesCommands } from '../../api/identity.ts';
import { usePlayedSeconds } from '../../api/playback.ts';
import { watch } from '../../live/connection.ts';
import { CommandLine } from '../../ui/Empty.tsx';
import { Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import styles from './OutputPanel.module.css';
import { extend, type Run, styledRuns, type Transcript } from './terminalText.ts';

/** Each styled run is an element, so output that changes colour at every character is shown only in part. */
const MOST_RUNS = 4000;

function styleOf({ colour, background, decorations }: Run): CSSProperties {
  return {
    // The named colours are all light, so text on one of them has to be dark.
    color: background ? '#100f17' : colour,
    background,
    fontWeight: decorations.includes('bold') ? 700 : undefined,
    fontStyle: decorations.includes('italic') ? 'italic' : undefined,
    textDecoration: decorations.includes('underline') ? 'underline' : undefined,
  };
}

const Terminal = memo(function Terminal({ job, live }: { job: string; live: boolean }) {
  const [transcript, setTranscript] = useState<Transcript>({ text: '', cut: false });
  const [error, setError] = useState<{ message: string } | null>(null);
  const atSeconds = usePlayedSeconds();
  useEffect(
    () =>
      watch({ kind: 'output', job, atSeconds }, (reply) => {
        setError(reply.ok ? null : reply.error);
        if (reply.ok) setTranscript((earlier) => extend(earlier, reply.data));
      }),
    [job, atSeconds],
  );
  const runs = useMemo(() => styledRuns(transcript.text), [transcript.text]);

  // It follows the end, as `tail -f` does, until the reader scrolls away from it.
  const screen = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current && runs.length > 0) screen.current?.scrollTo({ top: screen.current.scrollHeight });
  }, [runs]);

  if (error) return <Refused error={error} />;
  if (runs.length === 0 && transcript.cut)
    return <Quiet>The job wrote so much later that this is no longer kept.</Quiet>;
  if (runs.length === 0) return <Quiet>{live ? 'The job has written nothing yet.' : 'The job wrote nothing.'}</Quiet>;
  return (
    <>
      {(transcript.cut || runs.length > MOST_RUNS) && <Quiet>Only the end of the output is shown.</Quiet>}
      <pre
        ref={screen}
        className={styles.terminal}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          following.current = scrollHeight - scrollTop - clientHeight < 24;
        }}
      >
        {runs.slice(-MOST_RUNS).map((run, index) => (
          <span key={index} style={styleOf(run)}>
            {run.text}
          </span>
        ))}
      </pre>
    </>
  );
});

export function OutputPanel({ job }: { job: Job }) {
  if (useHidesCommands()) {
    return (
      <Panel title="Output">
        <Quiet>This link hides command lines and output.</Quiet>
      </Panel>
    );
  }
  return (
    <Panel title="Output">
      {job.capturesOutput ? (
        <Terminal job={job.id} live={isActive(job)} />
      ) : (
        <>
          <Quiet>This job’s output was not captured. To see it here next time, run:</Quiet>
          <CommandLine command={commandToRunAgain(job, ['--log'])} />
        </>
      )}
    </Panel>
  );
}
