import { type Identity, Refusal, type Role } from '@scansion/protocol';

const PERMISSIONS = {
  read: { roles: ['operator', 'viewer'], deed: 'read jobs' },
  report: { roles: ['operator', 'runner', 'agent'], deed: 'report jobs' },
  join: { roles: ['operator', 'agent'], deed: 'join the pool' },
  change: { roles: ['operator'], deed: 'change jobs' },
  edit: { roles: ['operator'], deed: 'edit rules' },
  present: { roles: ['operator'], deed: 'present' },
  forward: { roles: ['peer'], deed: 'send jobs from another domain' },
  administer: { roles: ['operator'], deed: 'manage the server' },
} satisfies Record<string, { roles: Role[]; deed: string }>;

export type Permission = keyof typeof PERMISSIONS;

export function rolesWith(permission: Permission): Role[] {
  return PERMISSIONS[permission].roles;
}

export function demand(identity: Identity, permission: Permission): void {
  const { roles, deed }: { roles: Role[]; deed: string } = PERMISSIONS[permission];
  if (roles.includes(identity.role)) return;
  throw new Refusal(
    'forbidden',
    `The token "${identity.name}" has the role ${identity.role}, which cannot ${deed}. ` +
      `Use a token with the role ${roles.join(' or ')}.`,
  );
}
