import { Button } from '@mantine/core';
import { IconFlask } from '@tabler/icons-react';
import { useCapture } from '../../../api/ruleDrafts.ts';
import { Refused } from '../../../ui/Notice.tsx';
import { formatMoment } from '../../../ui/time.ts';

interface Props {
  text: string;
  job: string;
  atSeconds: number;
  isReady: boolean;
  onCaptured: (before: string, after: string) => void;
}

/** Turns the inspected moment into one of the rule's tests. */
export function Capture({ text, job, atSeconds, isReady, onCaptured }: Props) {
  const capture = useCapture();
  return (
    <>
      <Button
        variant="default"
        size="compact-sm"
        fz="xs"
        leftSection={<IconFlask size={14} />}
        disabled={!isReady}
        loading={capture.isPending}
        onClick={() => capture.mutate({ text, job, atSeconds }, { onSuccess: (made) => onCaptured(text, made.text) })}
      >
        Make {formatMoment(atSeconds)} a test
      </Button>
      {capture.variables?.text === text && <Refused error={capture.error} />}
    </>
  );
}
