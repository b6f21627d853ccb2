package gpu

import (
	"github.com/gpujob/gpujob/internal/device"
)

// OpenGroup opens the GPUs of one job. Each may reach the memory of every other if the machine allows all of that,
// and they then have the feature Peer. One GPU is returned at once, and makes its context in the background.
func OpenGroup(infos []device.Info, drivers []Driver, options device.Options) ([]device.Device, error) {
	gpus, devices := make([]*gpu, len(infos)), make([]device.Device, len(infos))
	for n, info := range infos {
		gpus[n] = open(info, drivers[n], options)
		devices[n], gpus[n].hasPeers = gpus[n], len(infos) > 1
	}
	if len(gpus) == 1 {
		return devices, nil
	}
	for _, g := range gpus {
		if err := g.ready(); err != nil {
			return nil, err
		}
	}
	access := device.Peer
	for _, g := range gpus {
		for _, peer := range gpus {
			if reaches, err := g.reach(peer); err != nil {
				return nil, err
			} else if !reaches {
				access = 0
			}
		}
	}
	for _, g := range gpus {
		g.info.Has |= access
	}
	return devices, nil
}

// Only is for a group of one.
func Only(group []device.Device, err error) (device.Device, error) {
	if err != nil {
		return nil, err
	}
	return group[0], nil
}

// reach also lets copies go straight from one GPU to the other, and not through the host.
func (g *gpu) reach(peer *gpu) (bool, error) {
	if g == peer {
		return true, nil
	}
	can, err := g.driver.CanReach(peer.driver)
	if can && err == nil {
		err = g.driver.Reach(peer.driver)
	}
	return can, g.explain(err, "reach the memory of "+peer.info.ID)
}

// Crosses reports whether a copy goes from one GPU to another.
func Crosses(c *device.Copy) bool { return c.To.Peer != nil || c.From.Peer != nil }

// Holder returns the driver of the GPU that has a place: a peer's, or else own.
func Holder[D Driver](place device.Place, own D) D {
	if place.Peer == nil {
		return own
	}
	return place.Peer.(*gpu).driver.(D)
}
