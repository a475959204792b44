// Progressive enhancement: live updates, odds in forms, and inline errors. Every page works without it.

import { enhanceForms } from "./forms.js";
import { subscribeToCampaign } from "./live.js";
import { bindOddsPanel } from "./odds.js";

// The session cookie is set by now, and players may be able to read the key in the address bar.
const url = new URL(location.href);
if (url.searchParams.has("key")) {
  url.searchParams.delete("key");
  history.replaceState(null, "", url);
}

enhanceForms();
bindOddsPanel();
subscribeToCampaign();
