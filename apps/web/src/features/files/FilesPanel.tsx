import { Button } from '@mantine/core';
import { describeShortFetch, formatBytes, isActive, type Job } from '@scansion/protocol';
import { IconDownload } from '@tabler/icons-react';
import { download } from '../../api/download.ts';
import { useCanOperate } from '../../api/identity.ts';
import { useCommand } from '../../api/useCommand.ts';
import { Facts } from '../../ui/Facts.tsx';
import { Notice, Refused } from '../../ui/Notice.tsx';
import { Panel } from '../../ui/Panel.tsx';

/** What a submitted job took along, and what has come back. */
export function FilesPanel({ job }: { job: Job }) {
  const canOperate = useCanOperate();
  const save = useCommand({ mutationFn: () => download(['jobs', job.id, 'files']) });
  const { files, spec } = job.submission ?? {};
  if (!files || (!spec?.send?.length && !spec?.fetch?.length)) return null;
  const { sentBytes, fetched, directory } = files;
  const facts = {
    Sent: spec.send && `${spec.send.join(', ')} (${formatBytes(sentBytes)})`,
    [isActive(job) ? 'To fetch' : 'Fetched']:
      spec.fetch &&
      `${spec.fetch.join(', ')}${fetched ? ` (${formatBytes(fetched.bytes)})` : isActive(job) ? '' : ' (nothing came back)'}`,
    Into: fetched?.state === 'landed' && directory,
  };
  const shortfall = describeShortFetch(job.id, files);
  const button = canOperate && fetched?.state === 'kept' && (
    <Button size="xs" variant="default" leftSection={<IconDownload size={15} />} onClick={() => save.mutate()}>
      Download as tar
    </Button>
  );
  return (
    <Panel title="Files" aside={button}>
      <Facts facts={facts} />
      {shortfall && <Notice tone={fetched?.problem ? 'warning' : 'info'}>{shortfall}</Notice>}
      <Refused error={save.error} />
    </Panel>
  );
}
