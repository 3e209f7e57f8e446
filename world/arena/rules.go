package arena

import (
	"strconv"
	"time"

	"simulate.example/simulate/world"
	"simulate.example/simulate/world/space"
)

const (
	sightRadius = 8
	npcPace     = 0.6 // of a player's speed
	npcBerth    = 2.5 // how close it comes to its goal
	thinkSteps  = 10  // between an NPC's decisions

	pickupLifetime = 15 * time.Second
	pickupHealth   = 20

	fuseSteps   = 45
	blastRadius = 5
	// At the centre of a blast; each fades to nothing at its edge.
	blastSpeed, blastLift, blastDamage = 14, 7, 90
	blastStunSteps                     = 15

	respawnAfter = 2 * time.Second
	deadSteps    = 255 // a stun that lasts until the respawn
)

// The collision groups of the rules' index.
const (
	playerGroup space.Group = iota
	npcGroup
)

var onlyPlayers = space.Filter[world.Row]{Skip: 1 << npcGroup}

// referee is the server-only code of one room.
type referee struct {
	metrics               world.Metrics
	edge                  float64
	npcCount, pickupCount int
	blastsPerSecond       float64
	// bombsDue grows with time, and each whole one is lit.
	bombsDue float64
	// living holds the characters as each step begins.
	living *space.Index[world.Row]
}

func newRules(context world.Context) world.Rules {
	r := &referee{
		metrics:         context.Metrics,
		edge:            edgeOf(context),
		npcCount:        int(context.Number("npcs", 12)),
		pickupCount:     int(context.Number("pickups", 24)),
		blastsPerSecond: context.Number("blasts", 2),
		living:          space.New[world.Row](context.Queries, blastRadius),
	}
	return world.Rules{
		Opened:        r.opened,
		Update:        r.lightBombs,
		PhysicsUpdate: r.findLiving,
		Joined:        r.joined,
		Died:          r.died,
		Respawned:     r.respawned,
		Systems: []world.System{
			{Name: "restock", Phase: world.DefaultPhase, Collection: pickups, Run: r.restock},
			{Name: "steer-npcs", Phase: world.PhysicsPhase, Collection: npcs, Fields: []string{"move_x", "move_z"}, Run: r.steerNPCs},
			{Name: "collect-pickups", Phase: world.PhysicsPhase, Collection: pickups, Run: r.collectPickups},
			{Name: "burn-fuses", Phase: world.PhysicsPhase, Collection: bombs, Fields: []string{"fuse"}, Run: r.burnFuses},
		},
		Mortal: []world.Mortal{{Collection: players, Health: "health", RespawnAfter: respawnAfter}},
	}
}

// opened runs after a wake too, when the NPCs are already there.
func (r *referee) opened(room world.Room) {
	for len(room.Rows(npcs)) < r.npcCount {
		r.scatter(room, npcs)
	}
}

func (r *referee) joined(room world.Room, player int) {
	room.Row(players, "p"+strconv.Itoa(player)).SetPose(world.Pose{X: r.anywhere(room), Z: r.anywhere(room), QW: 1})
}

func (r *referee) died(_ world.Room, row world.Row, _ world.Death) {
	row.Set("stun", deadSteps)
	r.metrics.Count("deaths", 1)
}

// respawned stands players up where they fell. A teleport would be a misprediction
// of its whole length, and drown out the rest.
func (r *referee) respawned(_ world.Room, row world.Row, from world.Pose) { row.SetPose(from) }

func (r *referee) anywhere(room world.Room) float64 {
	return single((float64(2*room.Random()) - 1) * r.edge)
}

func (r *referee) scatter(room world.Room, collection string) world.Row {
	return room.Add(collection, "", map[string]float64{"x": r.anywhere(room), "z": r.anywhere(room)})
}

// lightBombs hands each new bomb to an NPC, who carries it toward the players.
func (r *referee) lightBombs(room world.Room, dt float64) {
	for r.bombsDue += float64(r.blastsPerSecond * dt); r.bombsDue >= 1; r.bombsDue-- {
		bomb := r.scatter(room, bombs)
		bomb.Set("fuse", fuseSteps)
		if carriers := room.Rows(npcs); len(carriers) > 0 {
			bomb.SetParent(carriers[int(room.Random()*float64(len(carriers)))], world.Pose{Y: radius})
		}
	}
}

func (r *referee) restock(room world.Room, query world.Query, _ float64) {
	for range r.pickupCount - len(query.Rows) {
		r.scatter(room, pickups).SetLifetime(pickupLifetime)
	}
}

func (r *referee) findLiving(room world.Room, _ float64) {
	r.living.Reset()
	alive := 0
	for _, row := range room.Rows(players) {
		if !row.Dead() {
			r.living.AddSphere(row, row.Pose().Position(), radius, playerGroup)
			alive++
		}
	}
	for _, row := range room.Rows(npcs) {
		r.living.AddSphere(row, row.Pose().Position(), radius, npcGroup)
	}
	r.metrics.Gauge("alive", float64(alive))
}

// steerNPCs sends each after the nearest player in sight, or else to the middle.
func (r *referee) steerNPCs(room world.Room, query world.Query, _ float64) {
	moveX, moveZ := query.Columns[0], query.Columns[1]
	for i, npc := range query.Rows {
		if (room.Step()+int64(i))%thinkSteps != 0 {
			continue
		}
		at, goal := npc.Pose().Position(), world.Vec3{}
		if seen := r.living.OverlapSphere("npc-sight", at, sightRadius, onlyPlayers); len(seen) > 0 {
			goal = seen[0].Pose().Position()
		}
		way, distance := between(at, goal)
		if distance < npcBerth {
			way = world.Vec3{}
		}
		moveX[i], moveZ[i] = way.X*npcPace, way.Z*npcPace
	}
}

func (r *referee) collectPickups(_ world.Room, query world.Query, _ float64) {
	half := world.Vec3{X: radius, Y: radius, Z: radius}
	for _, pickup := range query.Rows {
		if near := r.living.OverlapBox("pickups", pickup.Pose().Position(), half, onlyPlayers); len(near) > 0 {
			near[0].Set("score", near[0].Get("score")+1)
			near[0].Set("health", min(near[0].Get("health")+pickupHealth, fullHealth))
			pickup.Remove()
			r.metrics.Count("pickups", 1)
		}
	}
}

func (r *referee) burnFuses(_ world.Room, query world.Query, _ float64) {
	fuse := query.Columns[0]
	for i, bomb := range query.Rows {
		if fuse[i]--; fuse[i] <= 0 {
			r.blast(bomb.Pose().Position())
			bomb.Remove()
		}
	}
}

// blast throws and hurts the players around a point. No client can foresee it.
func (r *referee) blast(center world.Vec3) {
	r.metrics.Count("blasts", 1)
	for _, row := range r.living.OverlapSphere("blast", center, blastRadius, onlyPlayers) {
		pose := row.Pose()
		away, distance := between(center, pose.Position())
		force := 1 - distance/(blastRadius+radius)
		speed := float64(force * blastSpeed)
		row.Set("vx", pose.VX+float64(away.X*speed))
		row.Set("vz", pose.VZ+float64(away.Z*speed))
		row.Set("vy", pose.VY+float64(force*blastLift))
		row.Set("stun", blastStunSteps)
		row.Set("health", max(row.Get("health")-float64(force*blastDamage), 0))
	}
}
