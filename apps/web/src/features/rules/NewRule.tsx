import { Button, Menu, Text } from '@mantine/core';
import { IconChevronDown, IconPlus } from '@tabler/icons-react';
import { Link } from 'react-router';
import { useLanguage } from '../../api/rules.ts';

export function NewRule() {
  const templates = useLanguage().data?.templates ?? [];
  return (
    <Menu position="bottom-end" width={320} shadow="md" withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <Button leftSection={<IconPlus size={15} />} rightSection={<IconChevronDown size={14} />}>
          New rule
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Start from a template</Menu.Label>
        {templates.map(({ title, pattern }) => (
          <Menu.Item key={title} component={Link} to={`/rules/new?${new URLSearchParams({ template: title })}`}>
            {title}
            <Text span display="block" size="xs" c="dimmed">
              {pattern === 'none' ? 'a job with no pattern' : (pattern ?? 'any job')}
            </Text>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
