import { ActionIcon } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { type Comparison, commandToRunAgain } from '@scansion/protocol';
import { IconArrowsExchange } from '@tabler/icons-react';
import { useEffect } from 'react';
import { useComparison, usePreviousRun } from '../api/comparison.ts';
import { useChosenJob } from '../api/jobData.ts';
import { FigureTable } from '../features/compare/FigureTable.tsx';
import { FindingChanges } from '../features/compare/FindingChanges.tsx';
import { Overlay } from '../features/compare/Overlay.tsx';
import { RunCard } from '../features/compare/RunCard.tsx';
import { RUNS } from '../features/compare/runs.ts';
import { Settings } from '../features/compare/Settings.tsx';
import { AnswerCard } from '../ui/AnswerCard.tsx';
import { CommandLine, Empty } from '../ui/Empty.tsx';
import { Loading } from '../ui/Loading.tsx';
import { Refused } from '../ui/Notice.tsx';
import { Quiet } from '../ui/Panel.tsx';
import { useUrlState } from '../ui/useUrlState.ts';
import styles from './ComparePage.module.css';

function Changes({ comparison }: { comparison: Comparison }) {
  return (
    <div className={styles.changes}>
      <div className={styles.main}>
        <Overlay key={comparison.a.id + comparison.b.id} comparison={comparison} />
        <FindingChanges findings={comparison.findings} />
        <Settings settings={comparison.settings} />
      </div>
      <FigureTable figures={comparison.figures} />
    </div>
  );
}

export function ComparePage() {
  useDocumentTitle('Compare · Scansion');
  const [params, change] = useUrlState();
  const [a, b] = [params.get('a') || undefined, params.get('b') || undefined];
  const { data: comparison, error } = useComparison(a, b);
  const previous = usePreviousRun(a ? undefined : b);
  // With only one chosen, that one is still named.
  const alone = { a: useChosenJob(a && !b ? a : null).data, b: useChosenJob(b && !a ? b : null).data };
  const hasNoEarlier = previous.data?.id === null;

  // A name means its latest run, so the address gets the ids, and a link to it keeps its meaning.
  const [idA, idB] = [comparison?.a.id ?? previous.data?.id, comparison?.b.id ?? b];
  useEffect(() => {
    if (idA && (idA !== a || idB !== b)) change({ a: idA, b: idB }, { replace: true });
  }, [a, b, idA, idB, change]);

  const [cardA, cardB] = RUNS.map((run) => (
    <RunCard
      key={run.key}
      run={run}
      job={(comparison ?? alone)[run.key]}
      onChoose={(id) => change({ [run.key]: id, from: undefined, to: undefined })}
    />
  ));
  return (
    <>
      <h1 className={styles.title}>Compare two runs</h1>
      {comparison && (
        <AnswerCard
          label="Verdict"
          {...comparison.headline}
          under={comparison.notes.length > 0 && <Quiet>{comparison.notes.join(' ')}</Quiet>}
        />
      )}
      <div className={styles.runs}>
        {cardA}
        <ActionIcon
          className={styles.swap}
          variant="default"
          size={32}
          aria-label="Swap A and B"
          title="Swap A and B"
          onClick={() => change({ a: b, b: a })}
        >
          <IconArrowsExchange size={17} />
        </ActionIcon>
        {cardB}
      </div>
      <Refused error={error ?? previous.error} />
      {(hasNoEarlier || !b) && (
        <Empty level={2} title={hasNoEarlier ? 'It has no earlier run of the same name' : 'Choose two runs'}>
          <p>A is the baseline, and B is compared with it. Runs that share a name are paired by themselves:</p>
          <CommandLine
            command={
              alone.b?.command.length && b ? commandToRunAgain(alone.b) : 'scansion run --name nightly -- make -j4'
            }
          />
        </Empty>
      )}
      {a && b && !comparison && !error && <Loading />}
      {comparison && <Changes comparison={comparison} />}
    </>
  );
}
