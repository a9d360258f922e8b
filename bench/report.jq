# What the benchmarks read from a report.json.

def digits: . * 1000 | round + 1000000 | tostring | "\(.[1:4] | tonumber).\(.[4:])";
def times: "\(digits)x";
def winner: .candidates[] | select(.status == "winner");
def ratio: (.value | times) + if .low then " (\(.low | digits) to \(.high | digits))" else "" end;
def gain: if .gain then .gain | ratio else "none" end;
def seconds: "\(.wall_seconds | round) s";
def row: "| \(map(tostring) | join(" | ")) |";
