-- A forum: text keys, upserts, a tree of replies, a graph of followers, and a rolled-back clean-up.
CREATE TABLE member(handle TEXT PRIMARY KEY, karma INTEGER DEFAULT 0, bio TEXT) WITHOUT ROWID;
CREATE TABLE post(id INTEGER PRIMARY KEY, parent INTEGER, author TEXT, at INTEGER, body TEXT);
CREATE TABLE follows(who TEXT, whom TEXT, PRIMARY KEY (who, whom)) WITHOUT ROWID;
CREATE TEMP TABLE dice AS WITH RECURSIVE d(i, roll) AS
  (VALUES (1, 99) UNION ALL SELECT i + 1, roll * 16807 % 2147483647 FROM d WHERE i < 45000)
  SELECT * FROM d;

INSERT INTO member SELECT 'user' || (roll % 5003), 1, 'likes ' || (roll % 89) FROM dice WHERE true
  ON CONFLICT (handle) DO UPDATE SET karma = karma + 1;
INSERT INTO post SELECT i, CASE WHEN roll % 9 THEN roll % i END, 'user' || (roll / 3 % 5003),
  1700000000 + i * 600 + roll % 600, format('re: topic %d, see note %o', roll % 700, roll) FROM dice;
INSERT OR IGNORE INTO follows SELECT 'user' || (roll % 5003), 'user' || (roll / 5003 % 900) FROM dice;
CREATE INDEX post_parent ON post(parent) WHERE parent IS NOT NULL;
CREATE INDEX post_author ON post(author, at DESC);

WITH RECURSIVE thread(id, root, depth) AS (SELECT id, id, 0 FROM post WHERE parent IS NULL
  UNION ALL SELECT post.id, root, depth + 1 FROM post JOIN thread ON parent = thread.id)
  SELECT root, count(*), max(depth) FROM thread GROUP BY root ORDER BY 2 DESC, 1 LIMIT 3;
SELECT count(DISTINCT b.whom), count(*) FROM follows a JOIN follows b ON b.who = a.whom
  WHERE a.who < 'user3';
SELECT strftime('%w', at, 'unixepoch') AS weekday, count(*), min(length(body)) FROM post
  WHERE instr(body, '77') GROUP BY weekday HAVING count(*) > 10 ORDER BY weekday LIMIT 3;
SELECT bio, sum(karma), count(post.id) FROM member LEFT JOIN post ON author = handle
  AND body LIKE '%topic 1__,%' GROUP BY bio ORDER BY 3 DESC, 1 LIMIT 3;
SELECT sum(place) FROM (SELECT rank() OVER (PARTITION BY bio ORDER BY karma DESC) AS place FROM member);
SELECT body FROM post ORDER BY body COLLATE NOCASE, at LIMIT 1 OFFSET 20000;

SAVEPOINT cleanup;
DELETE FROM post WHERE author IN (SELECT handle FROM member WHERE karma < 7);
UPDATE post SET body = trim(substr(body, 4)) || ' (edited)', at = at + 60 WHERE id % 3 = 1;
SELECT count(*), sum(length(body)) FROM post;
ROLLBACK TO cleanup;
SELECT count(*) FROM post;
