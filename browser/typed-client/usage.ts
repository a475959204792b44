// Compiled against the types that openapi-typescript generates. Each `@ts-expect-error` fails if a type is `any`.

import type { operations } from "./schema.js";

type JsonContent<T> = T extends { content: { "application/json": infer Content } } ? Content : never;
type RequestBody<Id extends keyof operations> = JsonContent<operations[Id]["requestBody"]>;
type ResponseBody<Id extends keyof operations> = JsonContent<operations[Id]["responses"][200]>;

export function listCharacterNames(party: ResponseBody<"get_party">): string[] {
  // @ts-expect-error The revision is a number.
  party.revision satisfies string;
  return party.characters.map((character) => character.name);
}

export function listLossProbabilities(report: ResponseBody<"compute_odds">): number[] {
  return report.characters.map((character) => character.lost);
}

export function getTicket(result: ResponseBody<"take_action_expose">): string | undefined {
  return result.status === "waiting" ? result.ticket : undefined;
}

export function getErrorMessage(report: JsonContent<operations["get_party"]["responses"]["default"]>): string {
  return report.error;
}

// A field that has a default is optional.
export const oddsRequest: RequestBody<"compute_odds"> = { example: "mine" };
export const exposure: RequestBody<"take_action_expose"> = { who: ["Heidi"], options: { kind: "wound" } };
// @ts-expect-error No game has this kind of exposure.
export const invalidExposure: RequestBody<"take_action_expose"> = { options: { kind: "sunburn" } };
