import { useDocumentTitle } from '@mantine/hooks';
import type { RuleLanguage } from '@scansion/protocol';
import { Link, useParams } from 'react-router';
import { useCanOperate } from '../api/identity.ts';
import { useLanguage, useRule } from '../api/rules.ts';
import { loadDrafts } from '../features/workbench/draft/storage.ts';
import { Workbench } from '../features/workbench/Workbench.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Loading } from '../ui/Loading.tsx';
import { Refused } from '../ui/Notice.tsx';
import { useUrlState } from '../ui/useUrlState.ts';
import { OperatorsOnly } from './DeadEnds.tsx';

function NewRule({ language }: { language: RuleLanguage }) {
  const [params] = useUrlState();
  const template = language.templates.find(({ title }) => title === params.get('template')) ?? language.templates[0];
  if (!useCanOperate()) return <OperatorsOnly deed="write rules" />;
  // No id has a slash.
  const draftName = `new/${template?.title}`;
  return (
    <Workbench
      key={draftName}
      id={null}
      draftName={draftName}
      saved={null}
      template={template?.text ?? ''}
      patterns={template?.pattern ? [template.pattern] : null}
      language={language}
    />
  );
}

function SavedRule({ id, language }: { id: string; language: RuleLanguage }) {
  const { data: saved, error } = useRule(id);
  const canOperate = useCanOperate();
  if (saved === undefined) return error ? <Refused error={error} /> : <Loading />;
  // A draft outlives the removal of its rule.
  if (saved === null && !(canOperate && loadDrafts(id).open)) {
    return (
      <Empty level={1} title="There is no such rule">
        <p>No rule has the id “{id}”. It may have been removed.</p>
        <Link to="/rules">See all rules</Link>
      </Empty>
    );
  }
  return (
    <Workbench
      id={id}
      draftName={id}
      saved={saved}
      template=""
      patterns={saved?.patterns ?? null}
      language={language}
    />
  );
}

export function RulePage() {
  const { id = '' } = useParams();
  const [params] = useUrlState();
  const { data: language, error } = useLanguage();
  const isNew = id === 'new' && !params.has('saved');
  useDocumentTitle(`${isNew ? 'New rule' : id} · Scansion`);
  if (!language) return error ? <Refused error={error} /> : <Loading />;
  return isNew ? <NewRule language={language} /> : <SavedRule key={id} id={id} language={language} />;
}
