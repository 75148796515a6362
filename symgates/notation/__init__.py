"""The one notation of gate files, options, claims and table cells. It is parsed, never run."""
