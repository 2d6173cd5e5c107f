import type { Job, Overview } from '@scansion/protocol';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useContact } from '../../../live/connection.ts';
import { useTopic } from '../../../live/useTopic.ts';
import { Calm } from './Calm.tsx';
import type { Chosen } from './chosen.ts';
import { direct, type Scene, type Stage } from './director.ts';
import { JobScene } from './JobScene.tsx';
import { PoolScene } from './PoolScene.tsx';
import styles from './spotlight.module.css';

const HOLD_MS = 4000;

/** The last scene stays up until the next one's job has come, so that nothing blank shows between them. */
function LoadedScene({ scene, overview, cover }: { scene: Scene; overview: Overview; cover: ReactNode }) {
  const reply = useTopic({ kind: 'job', job: scene.job });
  const [shown, setShown] = useState<{ scene: Scene; job: Job }>();
  const job = reply?.ok && [reply.data.id, reply.data.name].includes(scene.job) ? reply.data : undefined;
  if (job && (shown?.job !== job || shown.scene !== scene)) setShown({ scene, job });
  if (cover) return cover;
  if (!shown) return reply ? <Calm overview={overview} /> : null;
  const brief = overview.jobs.find(({ id }) => id === shown.job.id);
  const lapse = brief?.isInTouch === false && !shown.job.stopped ? brief.headline : null;
  return <JobScene key={shown.job.id} kind={shown.scene.kind} job={shown.job} lapse={lapse} />;
}

export function Spotlight({ overview, chosen: { job, isPool } }: { overview: Overview; chosen: Chosen }) {
  // An address may give a job's name, and news has only ids.
  const chosen = overview.jobs.find(({ name }) => name === job)?.id ?? job;
  const at = useContact(({ lastFrame }) => lastFrame?.serverTime ?? 0);
  const movedAtMs = useRef(-Infinity);
  const [stage, setStage] = useState<Stage>(() =>
    direct({ scene: null, told: null }, { ...overview, at, chosen, isHeld: false }),
  );
  useEffect(() => {
    const isHeld = performance.now() - movedAtMs.current < HOLD_MS;
    setStage((before) => direct(before, { ...overview, at, chosen, isHeld }));
  }, [overview, at, chosen]);
  const hold = () => {
    movedAtMs.current = performance.now();
  };
  const cover = isPool && overview.pool.hostCount > 0 ? <PoolScene pool={overview.pool} /> : null;
  return (
    <section className={styles.spotlight} aria-label="Spotlight" onPointerMove={hold} onFocus={hold}>
      {stage.scene ? (
        <LoadedScene scene={stage.scene} overview={overview} cover={cover} />
      ) : (
        (cover ?? <Calm overview={overview} />)
      )}
    </section>
  );
}
