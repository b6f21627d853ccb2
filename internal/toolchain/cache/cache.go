// Package cache keeps built modules, in memory and on disk, for as long as the files that they were built from stay
// the same. Trouble with the disk only ever makes it slower.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"slices"
	"sync"

	"github.com/gpujob/gpujob/internal/device"
)

// mostRemembered bounds the entries in memory, for a matrix that builds thousands of modules.
const mostRemembered = 512

// Key is a hash of all that decides a module's code, but for the contents of files.
type Key [sha256.Size]byte

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// Entry is a built module.
type Entry struct {
	Image        device.Image
	SharedObject bool // Image.Code is handed out as a file
	Inputs       Inputs
}

// Cache may be used by several goroutines, and its folder by several processes.
type Cache struct {
	disks   []*disk // an entry goes to the first that takes it
	objects objects

	mutex      sync.Mutex
	remembered map[Key]*remembered
	building   map[Key]chan struct{}
}

type remembered struct {
	image  *device.Image
	inputs Inputs
}

// spareFolder is set by UseSpare.
var spareFolder string

// UseSpare names a temporary folder for the entries that the usual one cannot take, so that a run's processes still share their
// builds. It need not exist, and is not made here. It applies to every later Open in this process.
func UseSpare(folder string) { spareFolder = folder }

// Open returns the cache that GPUJOB_CACHE and GPUJOB_CACHE_SIZE describe. It fails only if the size is malformed.
func Open() (*Cache, error) {
	usual, err := openDisk()
	if err != nil {
		return nil, err
	}
	c := &Cache{remembered: map[Key]*remembered{}, building: map[Key]chan struct{}{}}
	if usual != nil {
		c.disks, c.objects.parents = []*disk{usual}, []string{usual.path(objectsFolder)}
	}
	if spareFolder != "" {
		c.disks = append(c.disks, &disk{spareFolder, defaultLimit})
	}
	c.objects.parents = append(c.objects.parents, os.TempDir())
	return c, nil
}

// Get returns an up-to-date image that is kept under one of the keys, or nil.
func (c *Cache) Get(keys ...Key) *device.Image {
	for _, from := range []func(Key) *device.Image{c.fromMemory, c.fromDisks} {
		for _, key := range keys {
			if image := from(key); image != nil {
				return image
			}
		}
	}
	return nil
}

func (c *Cache) fromMemory(key Key) *device.Image {
	c.mutex.Lock()
	known := c.remembered[key]
	c.mutex.Unlock()
	if known == nil {
		return nil
	}
	inputs, ok := known.inputs.check()
	if !ok || known.image.Path != "" && !exists(known.image.Path) {
		return nil
	}
	if inputs != nil {
		c.remember(key, known.image, inputs)
	}
	return known.image
}

func (c *Cache) fromDisks(key Key) *device.Image {
	for _, d := range c.disks {
		if image := c.fromDisk(d, key); image != nil {
			return image
		}
	}
	return nil
}

func (c *Cache) fromDisk(d *disk, key Key) *device.Image {
	entry := d.read(key)
	if entry == nil {
		return nil
	}
	inputs, ok := entry.Inputs.check()
	if !ok {
		return nil
	}
	if inputs != nil {
		// After a fresh checkout, this saves later runs from reading the files again. Folders change too often for that.
		worthWriting := !slices.EqualFunc(inputs, entry.Inputs, func(a, b input) bool { return a.Kind == folder || a == b })
		entry.Inputs = inputs
		if worthWriting {
			d.write(key, entry)
		}
	}
	image, err := c.Deliver(entry)
	if err != nil {
		return nil // a build meets the same trouble, and reports it
	}
	c.remember(key, image, entry.Inputs)
	return image
}

// Put keeps an entry, and returns what Deliver does.
func (c *Cache) Put(key Key, entry *Entry) (*device.Image, error) {
	for _, d := range c.disks {
		if d.write(key, entry) {
			break
		}
	}
	return c.Remember(key, entry)
}

// PutForThisRun keeps an entry in the spare folder alone, if there is one.
func (c *Cache) PutForThisRun(key Key, entry *Entry) {
	if last := len(c.disks) - 1; last >= 0 && c.disks[last].folder == spareFolder {
		c.disks[last].write(key, entry)
	}
}

// Remember is Put for an entry that is as quick to make again as to read from the disk.
func (c *Cache) Remember(key Key, entry *Entry) (*device.Image, error) {
	image, err := c.Deliver(entry)
	if err == nil {
		c.remember(key, image, entry.Inputs)
	}
	return image, err
}

// Deliver returns an entry's image. A shared object's is a file that lasts until Close, whatever other processes do.
func (c *Cache) Deliver(entry *Entry) (*device.Image, error) {
	image := entry.Image
	if entry.SharedObject {
		var err error
		if image.Path, err = c.objects.file(image.Hash+".so", image.Code); err != nil {
			return nil, err
		}
		image.Code = nil
	}
	return &image, nil
}

func (c *Cache) remember(key Key, image *device.Image, inputs Inputs) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.remembered) >= mostRemembered {
		for arbitrary := range c.remembered {
			delete(c.remembered, arbitrary)
			break
		}
	}
	c.remembered[key] = &remembered{image, inputs}
}

// Lock waits for any goroutine or process that is building under this key, so that its work is not done twice.
func (c *Cache) Lock(key Key) (unlock func()) {
	done := make(chan struct{})
	for {
		c.mutex.Lock()
		other, busy := c.building[key]
		if !busy {
			c.building[key] = done
		}
		c.mutex.Unlock()
		if !busy {
			break
		}
		<-other
	}
	unlockDisk := c.lockDisk(key)
	return func() {
		unlockDisk()
		c.mutex.Lock()
		delete(c.building, key)
		c.mutex.Unlock()
		close(done)
	}
}

func (c *Cache) lockDisk(key Key) (unlock func()) {
	for _, d := range c.disks {
		if unlock := d.lockBuild(key); unlock != nil {
			return unlock
		}
	}
	return func() {}
}

// Close removes the files that Deliver made.
func (c *Cache) Close() { c.objects.close() }
