import { type Account, CORE_CLASSES, type CoreClass, format, METRICS } from '@scansion/protocol';
import styles from './AccountBar.module.css';
import { CLASS_COLOURS } from './coreClasses.ts';
import { Swatch } from './Meter.tsx';
import { type ColourName, cssColour } from './palette.ts';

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

interface Part<Name> {
  name: Name;
  label: string;
  share: number;
  colour: ColourName;
}

export function ShareBar<Name extends string>({
  parts,
  onPick,
}: {
  parts: Part<Name>[];
  onPick?: ((name: Name) => void) | undefined;
}) {
  const describe = ({ label, share }: Part<Name>) => `${label} ${format(share, 'share')}`;
  const shown = parts.filter(({ share }) => share >= LEAST_SHARE);
  return (
    <div className={styles.bar} role="img" aria-label={shown.map(describe).join(', ')}>
      {shown.map((part) => (
        <i
          key={part.name}
          title={describe(part)}
          data-picks={onPick && ''}
          onPointerUp={onPick && (() => onPick(part.name))}
          style={{ flexGrow: 100 * part.share, background: cssColour(part.colour) }}
        />
      ))}
    </div>
  );
}

export function AccountBar({ account, onPick }: { account: Account; onPick?: (name: CoreClass) => void }) {
  const partOf = (name: CoreClass) => ({
    name,
    label: labelOfClass(name),
    share: account.shares[name],
    colour: CLASS_COLOURS[name],
  });
  return <ShareBar parts={CORE_CLASSES.map(partOf)} onPick={onPick} />;
}
