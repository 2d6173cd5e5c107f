import { Button, Menu } from '@mantine/core';
import { IconDownload, IconFileText, IconTable } from '@tabler/icons-react';
import { memo } from 'react';
import { useHidesCommands } from '../../api/identity.ts';
import { apiUrl } from '../../api/urls.ts';

const FILES = [
  { file: 'report.html', label: 'Report, as one HTML file', Shape: IconFileText },
  { file: 'export.csv', label: 'Samples, as CSV', Shape: IconTable },
  { file: 'export.parquet', label: 'Samples, as Parquet', Shape: IconTable },
];

export const Downloads = memo(function Downloads({ id, isFolded }: { id: string; isFolded: boolean }) {
  // The server refuses such a link every file.
  if (useHidesCommands()) return null;
  return (
    <Menu position="bottom-end" shadow="md" withinPortal={false} withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <Button size="xs" variant="default" leftSection={<IconDownload size={15} />}>
          Download
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {FILES.map(({ file, label, Shape }) => (
          <Menu.Item
            key={file}
            component="a"
            href={apiUrl(['jobs', id, file])}
            download
            disabled={isFolded && file !== 'report.html'}
            leftSection={<Shape size={15} aria-hidden />}
          >
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
});
