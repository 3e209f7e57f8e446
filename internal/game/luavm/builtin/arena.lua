-- The arena's rules, as world/arena/rules.go has them in Go. The server steers
-- NPCs, hands out pickups and sets off bombs.

local World, Physics, Metrics = game.World, game.Physics, game.Metrics

local function param(name, default) return tonumber(game.Params[name] or default) end

local RADIUS, FULL_HEALTH = 0.5, 100
local EDGE = param("size", 100) / 2 - RADIUS
local SIGHT, NPC_PACE, NPC_BERTH, THINK_STEPS = 8, 0.6, 2.5, 10
local PICKUP_LIFETIME, PICKUP_HEALTH, PICKUP_HALF = 15, 20, Vector3.one * RADIUS
local FUSE_STEPS, BLAST_RADIUS, BLAST_STUN_STEPS = 45, 5, 15
local BLAST_SPEED, BLAST_LIFT, BLAST_DAMAGE = 14, 7, 90
local DEAD_STEPS = 255 -- a stun that lasts until the respawn

local pickupCount, blastsPerSecond = math.floor(param("pickups", 24)), param("blasts", 2)
local players, npcs = World.Query("players"), World.Query("npcs", "Position", "move_x", "move_z")
local pickups, bombs = World.Query("pickups", "Position"), World.Query("bombs", "fuse")

local function anywhere() return (2 * math.random() - 1) * EDGE end

local function scatter(collection)
  return World.Spawn(collection, {x = anywhere(), z = anywhere()})
end

local function firstAlive(count, hits)
  for i = 1, count do
    if not hits[i].Dead then return hits[i] end
  end
end

-- After a reload the NPCs are already there.
for _ = npcs.count + 1, param("npcs", 12) do scatter("npcs") end

game.Session.PlayerJoined:Connect(function(player)
  player.x = anywhere()
  player.z = anywhere()
end)

World.Mortal("players", {Health = "health", RespawnAfter = 2})

World.Died:Connect(function(player)
  player.stun = DEAD_STEPS
  Metrics.Count("deaths", 1)
end)

-- Players stand up where they fell. A teleport would be a misprediction of its whole length.
World.Respawned:Connect(function(player, position, velocity)
  player.Position, player.Velocity = position, velocity
end)

-- Each new bomb is handed to an NPC, who carries it toward the players.
local bombsDue = 0
function Update(dt)
  bombsDue = bombsDue + blastsPerSecond * dt
  while bombsDue >= 1 do
    bombsDue = bombsDue - 1
    local bomb = scatter("bombs")
    bomb.fuse = FUSE_STEPS
    if npcs.count > 0 then
      bomb.Parent = npcs.Entity[math.random(npcs.count)]
      bomb.Position = Vector3.new(0, RADIUS, 0)
    end
  end
end

function PhysicsUpdate()
  local alive, entities = 0, players.Entity
  for i = 1, players.count do
    if not entities[i].Dead then alive = alive + 1 end
  end
  Metrics.Gauge("alive", alive)
end

World.System("restock", pickups, function(q)
  for _ = q.count + 1, pickupCount do
    scatter("pickups"):SetLifetime(PICKUP_LIFETIME)
  end
end, "Default")

-- Each NPC goes after the nearest player in sight, or else to the middle.
World.System("steer-npcs", npcs, function(q)
  for i = 1 + -World.Step % THINK_STEPS, q.count, THINK_STEPS do
    local at = q.Position[i]
    local seen = firstAlive(Physics.OverlapSphere(at, SIGHT, players))
    local way = (seen and seen.Position or Vector3.zero) - at
    way = way.Magnitude < NPC_BERTH and Vector3.zero or way.Unit
    q.move_x[i], q.move_z[i] = way.X * NPC_PACE, way.Z * NPC_PACE
  end
end, "Physics")

World.System("collect-pickups", pickups, function(q)
  for i = 1, q.count do
    local player = firstAlive(Physics.OverlapBox(q.Position[i], PICKUP_HALF, players))
    if player then
      player.score = player.score + 1
      player.health = math.min(player.health + PICKUP_HEALTH, FULL_HEALTH)
      q.Entity[i]:Destroy()
      Metrics.Count("pickups", 1)
    end
  end
end, "Physics")

-- A blast throws and hurts the players around a point. No client can foresee it.
local function blast(center)
  Metrics.Count("blasts", 1)
  local count, hits = Physics.OverlapSphere(center, BLAST_RADIUS, players)
  for i = 1, count do
    local player = hits[i]
    if not player.Dead then
      local offset = player.Position - center
      local force = 1 - offset.Magnitude / (BLAST_RADIUS + RADIUS)
      local push = offset.Unit * (force * BLAST_SPEED)
      player.vx, player.vz = player.vx + push.X, player.vz + push.Z
      player.vy = player.vy + force * BLAST_LIFT
      player.stun = BLAST_STUN_STEPS
      player.health = math.max(player.health - force * BLAST_DAMAGE, 0)
    end
  end
end

World.System("burn-fuses", bombs, function(q)
  for i = 1, q.count do
    q.fuse[i] = q.fuse[i] - 1
    if q.fuse[i] <= 0 then
      blast(q.Entity[i].WorldPosition)
      q.Entity[i]:Destroy()
    end
  end
end, "Physics")
