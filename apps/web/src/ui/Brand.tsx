import { Group, Text } from '@mantine/core';
import logo from './logo.svg';

export function Brand() {
  return (
    <Group gap={9} wrap="nowrap">
      <img src={logo} alt="" width={26} height={26} />
      <Text span fz={17} fw={680} lts="-0.025em">
        Scansion
      </Text>
    </Group>
  );
}
