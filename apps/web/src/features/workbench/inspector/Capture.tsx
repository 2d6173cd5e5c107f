import { Button } from '@mantine/core';
import { IconFlask } from '@tabler/icons-react';
import { useState } from 'react';
import { useCapture } from '../../../api/ruleDrafts.ts';
import { Refused } from '../../../ui/Notice.tsx';
import { formatMoment } from '../../../ui/time.ts';
import styles from './inspector.module.css';

interface Props {
  text: string;
  job: string;
  atSeconds: number;
  isValid: boolean;
  onCaptured: (before: string, after: string) => void;
}

/** Turns the inspected moment into one of the rule's tests. */
export function Capture({ text, job, atSeconds, isValid, onCaptured }: Props) {
  const capture = useCapture();
  const [added, setAdded] = useState('');
  function add() {
    capture.mutate(
      { text, job, atSeconds },
      {
        onSuccess: (answer) => {
          setAdded(answer.text);
          onCaptured(text, answer.text);
        },
      },
    );
  }
  return (
    <>
      <div className={styles.capture}>
        <Button
          variant="default"
          size="xs"
          leftSection={<IconFlask size={15} />}
          disabled={!isValid}
          loading={capture.isPending}
          onClick={add}
        >
          Make {formatMoment(atSeconds)} a test
        </Button>
        <span role="status">{added === text && 'Added to the draft. Ctrl Z takes it back.'}</span>
      </div>
      {capture.variables?.text === text && <Refused error={capture.error} />}
    </>
  );
}
