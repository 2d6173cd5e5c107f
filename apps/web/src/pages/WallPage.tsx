import { useDocumentTitle } from '@mantine/hooks';
import { LinksButton } from '../features/links/LinksButton.tsx';
import { StillOperator } from '../features/links/StillOperator.tsx';
import { Caption } from '../features/presenting/Caption.tsx';
import { usePresentation } from '../features/presenting/usePresentation.ts';
import { chosenBy } from '../features/wall/spotlight/chosen.ts';
import { Wall } from '../features/wall/Wall.tsx';

export function WallPage() {
  useDocumentTitle('Wall · Scansion');
  const presentation = usePresentation();
  const caption = presentation?.caption && <Caption caption={presentation.caption} />;
  const chosen = chosenBy(presentation);
  return (
    <>
      <Wall chosen={chosen} caption={caption} tools={<LinksButton />} />
      <StillOperator />
    </>
  );
}
