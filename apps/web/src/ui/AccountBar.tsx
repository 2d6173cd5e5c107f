import { type Account, CORE_CLASSES, type CoreClass, format, METRICS } from '@scansion/protocol';
import styles from './AccountBar.module.css';
import { CLASS_COLOURS } from './coreClasses.ts';
import { Swatch } from './Meter.tsx';
import { cssColour } from './palette.ts';

/** Less than this rounds to nothing, and would be drawn as a gap. */
const LEAST_SHARE = 0.005;

export const labelOfClass = (name: CoreClass) => METRICS[`account.${name}`].label;
export const classesIn = ({ shares }: Account) => CORE_CLASSES.filter((name) => shares[name] >= LEAST_SHARE);

export function ClassName({ name }: { name: CoreClass }) {
  return (
    <span title={METRICS[`account.${name}`].meaning}>
      <Swatch colour={CLASS_COLOURS[name]} /> {labelOfClass(name)}
    </span>
  );
}

export function AccountBar({ account, onPick }: { account: Account; onPick?: (name: CoreClass) => void }) {
  const describe = (name: CoreClass) => `${labelOfClass(name)} ${format(account.shares[name], 'share')}`;
  const classes = classesIn(account);
  return (
    <div className={styles.bar} role="img" aria-label={classes.map(describe).join(', ')}>
      {classes.map((name) => (
        <i
          key={name}
          title={describe(name)}
          data-picks={onPick && ''}
          onPointerUp={onPick && (() => onPick(name))}
          style={{ flexGrow: 100 * account.shares[name], background: cssColour(CLASS_COLOURS[name]) }}
        />
      ))}
    </div>
  );
}
