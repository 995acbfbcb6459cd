export const STREAM_KEY = "tidemark:events";
/** A hash: the feed's `cursor`, and the id of the `last` entry that was written with it. */
export const CURSOR_KEY = "tidemark:cursor";
/** Holds `<pump>:<epoch>`. */
export const LEASE_KEY = "tidemark:lease";

export const KEYS: readonly string[] = [STREAM_KEY, CURSOR_KEY, LEASE_KEY];

// Redis does not undo a script that fails half-way, so each one makes all its checks before its first write.
const PRELUDE = `
local stream, state, lease = KEYS[1], KEYS[2], KEYS[3]

local function misusedKey()
  for index, expected in ipairs({ 'stream', 'hash', 'string' }) do
    local actual = redis.call('TYPE', KEYS[index]).ok
    if actual ~= 'none' and actual ~= expected then return KEYS[index] end
  end
end

-- This survives trimming, even to no entries at all, so trimming never looks like loss.
local function lastWrittenId()
  if redis.call('EXISTS', stream) == 0 then return '0-0' end
  local info = redis.call('XINFO', 'STREAM', stream)
  for index = 1, #info, 2 do
    if info[index] == 'last-generated-id' then return info[index + 1] end
  end
end

local function holder()
  return string.match(redis.call('GET', lease) or '', '^(.*):')
end
`;

/** Takes the lease under a new epoch, and clears the stream unless it ends where the cursor says. */
export const BEGIN: string = `${PRELUDE}
local pump, leaseMs, maxLength, knownEpoch = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])

local misused = misusedKey()
if misused then return { 'misused', misused } end
if (holder() or pump) ~= pump then return { 'held' } end

local written = lastWrittenId()
local cursor, last = unpack(redis.call('HMGET', state, 'cursor', 'last'))
local function epochOf(id) return tonumber(string.match(id or '', '^%d+')) or 0 end
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local epoch = string.format('%.0f', math.max(now, epochOf(written) + 1, epochOf(last) + 1, knownEpoch + 1))

-- A full Redis allows trimming, and then the rest of the script: a lower maximum is a way out.
redis.call('XTRIM', stream, 'MAXLEN', maxLength)
local start = 'continued'
if not cursor or last ~= written then
  start = (cursor or written ~= '0-0') and 'rebuilt' or 'empty'
  -- A stream that was never written to stays, with any consumer groups made in advance.
  if written ~= '0-0' then redis.call('UNLINK', stream) end
  cursor, last = '', '0-0'
  redis.call('HSET', state, 'cursor', cursor, 'last', last)
end
redis.call('SET', lease, pump .. ':' .. epoch, 'PX', leaseMs)
return { start, epoch, cursor, last }
`;

/** Adds the items, moves the cursor and renews the lease, if Redis is exactly as this term left it. */
export const APPEND: string = `${PRELUDE}
local pump, leaseMs, maxLength, epoch, cursor, last, nextCursor = unpack(ARGV, 1, 7)

if misusedKey() or redis.call('GET', lease) ~= pump .. ':' .. epoch then return false end
local stored = redis.call('HMGET', state, 'cursor', 'last')
if stored[1] ~= cursor or stored[2] ~= last or lastWrittenId() ~= last then return false end

-- A full Redis refuses only a script's first write, so XADD goes first and a page is taken whole or not at all.
-- Should anything else cut this short, the stream ends past the cursor, and the next term rebuilds it.
local sequence = tonumber(string.match(last, '%d+$'))
for index = 8, #ARGV do
  sequence = sequence + 1
  last = string.format('%s-%d', epoch, sequence)
  redis.call('XADD', stream, last, 'item', ARGV[index])
end
if #ARGV >= 8 or nextCursor ~= cursor then
  redis.call('HSET', state, 'cursor', nextCursor, 'last', last)
  redis.call('XTRIM', stream, 'MAXLEN', maxLength)
end
redis.call('PEXPIRE', lease, leaseMs)
return last
`;

export const RELEASE: string = `${PRELUDE}
if holder() == ARGV[1] then redis.call('DEL', lease) end
`;
