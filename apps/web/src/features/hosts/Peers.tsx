import { formatCount, type Peer, sizeOfOffer } from '@scansion/protocol';
import { IconCheck, IconPlugOff } from '@tabler/icons-react';
import { Ago } from '../../ui/Ago.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { Tag } from '../../ui/Tag.tsx';
import styles from './HostTable.module.css';
import { JobLinks, Load } from './HostTable.tsx';

function PeerRow({ peer: { name, serverUrl, offer, problem, heardAt, jobs } }: { peer: Peer }) {
  const size = offer && sizeOfOffer(offer);
  const idleness = size?.idleness ?? null;
  return (
    <tr>
      <th scope="row" className={styles.host}>
        <b>{name}</b>
        <small>{serverUrl}</small>
      </th>
      <td>
        <Tag tone={offer ? 'good' : 'critical'} icon={offer ? IconCheck : IconPlugOff}>
          {offer ? 'In touch' : 'Out of touch'}
        </Tag>
        <p>
          <small>
            {problem ??
              (heardAt && (
                <>
                  Offer changed <Ago at={heardAt} />
                </>
              ))}
          </small>
        </p>
      </td>
      <td>
        <Load label="Owner" share={idleness === null ? null : 1 - idleness} whose="owner" />
        <Load label="Taken" share={size?.cores ? 1 - size.freeCores / size.cores : null} whose="pool" />
      </td>
      <td data-label="Free">
        {size?.freeCores ?? '–'} {size && <small>of {formatCount(size.cores, 'core')}</small>}
      </td>
      <JobLinks jobs={jobs} />
      <td data-label="Offers">
        {size ? `${formatCount(size.hosts, 'host')}${size.hosts > 0 ? `: ${size.launchers.join(', ')}` : ''}` : '–'}
      </td>
    </tr>
  );
}

export function Peers({ peers }: { peers: Peer[] }) {
  return (
    <Panel title="Other domains">
      <table className={styles.table}>
        <thead>
          <tr>
            {['Peer', 'State', 'Load', 'Free', 'Our jobs', 'Offers'].map((head) => (
              <th key={head}>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {peers.map((peer) => (
            <PeerRow key={peer.name} peer={peer} />
          ))}
        </tbody>
      </table>
      <Quiet>
        A job leaves only when it is told to. <code>scansion submit --on any -- COMMAND</code> sends it where it should
        finish first.
      </Quiet>
    </Panel>
  );
}
