import { RULE_MODES } from '@scansion/protocol';
import { Fragment } from 'react';
import { Facts } from '../../ui/Facts.tsx';
import { MODE_LOOKS, ModeTag } from '../../ui/ModeMenu.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';

export function Modes() {
  return (
    <Panel title="Modes">
      <Facts>
        {RULE_MODES.map((mode) => (
          <Fragment key={mode}>
            <dt>
              <ModeTag mode={mode} />
            </dt>
            <dd>{MODE_LOOKS[mode].meaning}</dd>
          </Fragment>
        ))}
      </Facts>
      <Quiet>
        A change of mode reaches running jobs at once, and is kept as a version of the rule. To keep rules in git, see{' '}
        <code>scansion rules --help</code>.
      </Quiet>
    </Panel>
  );
}
