import { z } from 'zod';
import { ConfigFile } from './schema.ts';
import { duration } from './values.ts';

export type Node = z.core.JSONSchema.JSONSchema;

export const DURATION_PATTERN = '^[\\d. ]+[a-zA-Z]+$';

/** What `listOf` makes. */
const isLenientList = (schema: z.core.$ZodType) =>
  schema instanceof z.ZodPipe && schema.in instanceof z.ZodTransform && schema.out instanceof z.ZodArray;

/** What a `pawl.yaml` may hold, for editors. The rules that span several keys are beyond it. */
export const jsonSchema = (): Node => ({
  title: 'pawl.yaml',
  ...(z.toJSONSchema(ConfigFile, {
    io: 'input',
    target: 'draft-7',
    override({ zodSchema, jsonSchema: node }) {
      if (zodSchema === duration.in) node.pattern = DURATION_PATTERN;
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
      if (!isLenientList(zodSchema) || !node.items) return;
      const { type, items, maxItems } = node;
      for (const key of ['type', 'items', 'maxItems']) delete node[key];
      node.anyOf = [{ type, items, maxItems }, items as Node];
    },
  }) as Node),
});
