package slurm_test

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpujob/gpujob/internal/testenv"
)

// The cluster's settings. Each node has two stand-in GPUs, which Slurm hands out and no driver can open.
// cred_expire is also how long a requeued task waits, by default two minutes.
const clusterConfig = `ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={port0}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=15
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MessageTimeout=30
MaxArraySize=17
GresTypes=gpu
NodeName=n1 NodeHostname={host} NodeAddr={address} Port={port1} CPUs=8 Gres=gpu:2
NodeName=n2 NodeHostname={host} NodeAddr={address} Port={port2} CPUs=8 Gres=gpu:2
PartitionName=test Nodes=ALL Default=YES State=UP
`

// startCluster starts a Slurm with the nodes n1 and n2, on loopback, and makes it the one that Slurm's commands use.
func startCluster(t *testing.T) {
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	for _, program := range []string{"munged", "slurmctld", "slurmd", "sbatch"} {
		_, err := exec.LookPath(program)
		testenv.Need(t, err)
	}
	if os.Geteuid() != 0 {
		testenv.Need(t, errors.New("slurmd needs root"))
	}
	host, address, err := loopbackHost()
	testenv.Need(t, err)

	for _, setting := range os.Environ() { // as when the tests themselves run on a cluster
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "SLURM_") || strings.HasPrefix(name, "SBATCH_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	folder := t.TempDir()
	words := []string{"{host}", host, "{address}", address, "{folder}", folder}
	for n, port := range freePorts(t, address, 3) {
		words = append(words, fmt.Sprintf("{port%d}", n), port)
	}
	t.Setenv("SLURM_CONF", testenv.Write(t, folder, "slurm.conf", strings.NewReplacer(words...).Replace(clusterConfig)))
	testenv.Write(t, folder, "gres.conf", "Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
	in := func(name string) string { return filepath.Join(folder, name) }
	if err := os.WriteFile(in("munge.key"), []byte(rand.Text()+rand.Text()), 0o600); err != nil {
		t.Fatal(err)
	}

	// --force accepts a socket in a folder that only its owner can enter.
	startDaemon(t, "munged", "--foreground", "--force", "--origin="+address, "--socket="+in("munge.socket"),
		"--key-file="+in("munge.key"), "--pid-file="+in("munge.pid"), "--seed-file="+in("munge.seed"))
	eventually(t, "munged listens", func() bool { return exists(in("munge.socket")) })
	startDaemon(t, "slurmctld", "-D", "-c")
	startDaemon(t, "slurmd", "-D", "-N", "n1")
	startDaemon(t, "slurmd", "-D", "-N", "n2")
	eventually(t, "both nodes are idle", func() bool {
		states, _ := exec.Command("sinfo", "--noheader", "--Node", "--format=%T").Output()
		return string(states) == "idle\nidle\n"
	})
	t.Cleanup(func() { // a task's processes would outlive slurmd
		slurmCommand(t, "scancel", "--me")
		eventually(t, "the queue is empty", func() bool { return slurmCommand(t, "squeue", "--noheader") == "" })
	})
}

// loopbackHost returns this machine's name and address. Slurm listens on that address, so it must be a private one.
func loopbackHost() (host, address string, _ error) {
	name, errName := os.Hostname()
	addresses, errLookup := net.LookupIP(name)
	if err := cmp.Or(errName, errLookup); err != nil {
		return "", "", err
	}
	addresses = slices.DeleteFunc(addresses, func(ip net.IP) bool { return ip.To4() == nil })
	if len(addresses) == 0 || slices.ContainsFunc(addresses, func(ip net.IP) bool { return !ip.IsLoopback() }) {
		return "", "", fmt.Errorf("the host name %s must resolve to loopback alone, and resolves to %v", name, addresses)
	}
	host, _, _ = strings.Cut(name, ".")
	return host, addresses[0].String(), nil
}

func freePorts(t *testing.T, address string, count int) []string {
	var ports []string
	for range count {
		listener, err := net.Listen("tcp", address+":0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close() // not before all are chosen, so that they differ
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		ports = append(ports, port)
	}
	return ports
}

func startDaemon(t *testing.T, name string, args ...string) {
	log, err := os.Create(filepath.Join(t.TempDir(), name+".log"))
	if err != nil {
		t.Fatal(err)
	}
	daemon := exec.Command(name, args...)
	daemon.Stdout, daemon.Stderr = log, log
	daemon.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := daemon.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-daemon.Process.Pid, syscall.SIGKILL) // with its helpers; it has no state worth saving
		_ = daemon.Wait()
		log.Close()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s wrote, at the end:\n%s", name, text[max(len(text)-2000, 0):])
		}
	})
}

func slurmCommand(t *testing.T, name string, args ...string) string {
	t.Helper()
	output, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v: %s", name, args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came about that %s", what)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
