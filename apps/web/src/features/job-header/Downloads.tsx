import { Box, Button, Menu } from '@mantine/core';
import { IconDownload, IconFileText, IconTable } from '@tabler/icons-react';
import { memo, useState } from 'react';
import { download } from '../../api/download.ts';
import { useHidesCommands } from '../../api/identity.ts';
import { useCommand } from '../../api/useCommand.ts';
import { Refused } from '../../ui/Notice.tsx';

const FILES = [
  { file: 'report.html', label: 'Report, as one HTML file', Shape: IconFileText },
  { file: 'export.csv', label: 'Samples, as CSV', Shape: IconTable },
  { file: 'export.parquet', label: 'Samples, as Parquet', Shape: IconTable },
];

export const Downloads = memo(function Downloads({ id, isDownsampled }: { id: string; isDownsampled: boolean }) {
  const [isOpen, setOpen] = useState(false);
  // The menu stays open until the file is on its way, to show a refusal.
  const save = useCommand(
    { mutationFn: (file: string) => download(['jobs', id, file]), onSuccess: () => setOpen(false) },
    isOpen,
  );
  // The server refuses such a link every file.
  if (useHidesCommands()) return null;
  return (
    <Menu
      opened={isOpen}
      onChange={setOpen}
      closeOnItemClick={false}
      position="bottom-end"
      shadow="md"
      withinPortal={false}
      withInitialFocusPlaceholder={false}
    >
      <Menu.Target>
        <Button size="xs" variant="default" leftSection={<IconDownload size={15} />}>
          Download
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {FILES.map(({ file, label, Shape }) => (
          <Menu.Item
            key={file}
            onClick={() => save.mutate(file)}
            disabled={isDownsampled && file !== 'report.html'}
            leftSection={<Shape size={15} aria-hidden />}
          >
            {label}
          </Menu.Item>
        ))}
        {save.error && (
          <Box maw={280}>
            <Refused error={save.error} />
          </Box>
        )}
      </Menu.Dropdown>
    </Menu>
  );
});
