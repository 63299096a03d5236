import { z } from 'zod';

export const ForgeName = z.enum(['github', 'gitea', 'forgejo', 'gitlab']);
export type ForgeName = z.infer<typeof ForgeName>;

const gitName = z.string().regex(/^[^\s:?*[\\^~-][^\s:?*[\\^~]*$/, 'is not a name that git allows');

export const PublishConfig = z.strictObject({
  remote: gitName.optional().describe('The git remote of the forge; by default origin, or the only one'),
  base: gitName.optional().describe("The branch that pull requests are against; by default the forge's default branch"),
  forge: ForgeName.optional().describe('Needed only where the remote does not tell'),
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The forge's front page, if it has a port or a path that the remote does not show"),
});
export type PublishConfig = z.infer<typeof PublishConfig>;
