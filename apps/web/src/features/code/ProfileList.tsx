import { format, type Profile } from '@scansion/protocol';
import { IconAlertTriangle, IconHourglass } from '@tabler/icons-react';
import { Tag } from '../../ui/Tag.tsx';
import { formatMoment } from '../../ui/time.ts';
import styles from './code.module.css';

function Outcome({ profile: { state, seconds } }: { profile: Profile }) {
  if (state === 'done') return <span>{format(seconds, 'seconds')}</span>;
  return state === 'running' ? (
    <Tag tone="info" icon={IconHourglass}>
      Sampling
    </Tag>
  ) : (
    <Tag tone="warning" icon={IconAlertTriangle}>
      Failed
    </Tag>
  );
}

interface Props {
  profiles: Profile[];
  shown: Profile;
  onChoose: (id: string) => void;
}

export function ProfileList({ profiles, shown, onChoose }: Props) {
  return (
    <div className={styles.list}>
      <h3>Profiles</h3>
      <ul aria-label="Profiles">
        {profiles.toReversed().map((profile) => (
          <li key={profile.id}>
            <button type="button" aria-pressed={profile === shown} onClick={() => onChoose(profile.id)}>
              <time>{formatMoment(profile.atSeconds)}</time>
              <span>
                <b>{profile.program || 'no process'}</b> by {profile.who === 'search' ? 'the search' : profile.who}
              </span>
              <Outcome profile={profile} />
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
