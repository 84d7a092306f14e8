-- All that a waiter does while the queue stands still and the first one watches the lock.
--
-- KEYS     the queue, the waiter's `here`, and `watch`
-- ARGV     call
-- replies  for how many milliseconds it may sleep; 0 if it must ask for the lock
local rank, watched_for = redis.call('ZRANK', KEYS[1], ARGV[1]), redis.call('PTTL', KEYS[3])
if watched_for < 0 or watched_for > 8400 or tonumber(redis.call('GET', KEYS[2]) or '') ~= rank then return '0' end
-- These are SILENT, and a little more than CHECK_IN.
redis.call('SET', KEYS[2], rank, 'PX', '4200')
return tostring(math.min(watched_for + 1, 3000))
