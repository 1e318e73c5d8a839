BEGIN TRANSACTION;
CREATE TABLE attempts (
        day TEXT, game TEXT, player TEXT, tier INTEGER, major INTEGER, minor INTEGER,
        standing TEXT, race TEXT, PRIMARY KEY (day, game, player)) WITHOUT ROWID;
CREATE TABLE careers (
        player TEXT, name TEXT, game TEXT, rating INTEGER, races INTEGER, wins INTEGER,
        firsts INTEGER, best_ms INTEGER, fewest_moves INTEGER, best_points INTEGER, recent TEXT,
        mu REAL, sigma REAL, PRIMARY KEY (player, game)) WITHOUT ROWID;
CREATE TABLE dailies (day TEXT, game TEXT, deal TEXT, PRIMARY KEY (day, game)) WITHOUT ROWID;
CREATE TABLE entries (player TEXT, race INTEGER, PRIMARY KEY (player, race)) WITHOUT ROWID;
CREATE TABLE races (
        seq INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, code TEXT NOT NULL, id TEXT NOT NULL,
        started TEXT NOT NULL, game TEXT NOT NULL, score TEXT NOT NULL, racers INTEGER NOT NULL,
        winners TEXT NOT NULL, access TEXT NOT NULL, day TEXT NOT NULL, ratings TEXT NOT NULL,
        record BLOB NOT NULL);
CREATE INDEX races_by_code ON races (code);
CREATE INDEX public_races ON races (seq) WHERE access = 'public';
CREATE INDEX by_rating ON careers (game, rating DESC, wins DESC);
CREATE INDEX by_time ON careers (game, best_ms);
CREATE INDEX by_moves ON careers (game, fewest_moves);
CREATE INDEX by_points ON careers (game, best_points);
CREATE INDEX by_merit ON attempts (day, game, tier, major, minor)
    ;
COMMIT;
PRAGMA user_version = 1;
