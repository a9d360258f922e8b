# What the benchmarks read from a report.json.

def times: . * 1000 | round / 1000 | "\(.)x";
def winner: .candidates[] | select(.status == "winner");
def gain: if .gain then .gain | "\(.value | times) (\(.low | times) to \(.high | times))" else "none" end;
def row: "| \(map(tostring) | join(" | ")) |";
