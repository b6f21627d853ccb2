package slurm_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/cpu"
	"github.com/gpujob/gpujob/internal/device/hiptest"
	"github.com/gpujob/gpujob/internal/testenv"
)

// waiting is a job that says which Slurm job runs it, and then waits for the file `go`.
const waiting = `buffers: {y: {type: i32, init: [1]}}
steps:
  - exec: {command: [sh, wait.sh], in: [y]}
  - verify: {y: 1}
`

func newWaitingProject(t *testing.T) *project {
	return newProject(t, "p", map[string]string{"a.yaml": passing, "m.yaml": waiting, "z.yaml": passing,
		"wait.sh": `echo "$SLURM_JOB_ID $SLURM_TASK_PID" >ids && mv ids waiting; until [ -e go ]; do sleep 0.2; done`})
}

// midway waits for the waiting job, and returns the ids of its Slurm job and of its task's process.
func (p *project) midway() (job string, process int) {
	eventually(p.T, "the job waits", func() bool { return exists(p.path("waiting")) })
	ids, _ := os.ReadFile(p.path("waiting"))
	job, pid, _ := strings.Cut(strings.TrimSpace(string(ids)), " ")
	process, err := strconv.Atoi(pid)
	if err != nil {
		p.Fatal(err)
	}
	return job, process
}

// taskID returns the id that means one task. The plain id of an array's last task means all of the array.
func taskID(t *testing.T, job string) string {
	for line := range strings.Lines(slurmCommand(t, "squeue", "--noheader", "--array", "--format=%A %i")) {
		if plain, own, _ := strings.Cut(strings.TrimSpace(line), " "); plain == job {
			return own
		}
	}
	t.Fatalf("the queue has no job %s", job)
	return ""
}

func TestOnARealCluster(t *testing.T) {
	_, err := cpu.Describe(device.Options{})
	testenv.Need(t, err)
	startCluster(t)
	for name, test := range map[string]func(*testing.T){
		"shards": testShards, "odd text": testOddText, "killed": testKilled, "cancelled": testCancelled, "requeued": testRequeued,
		"each node": testEachNode, "GPUs": testGPUs, "no GPU": testNoGPU, "interrupted": testInterrupted, "detached": testDetached,
		"diagnose": testDiagnose,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func testShards(t *testing.T) {
	p := newProject(t, "p", map[string]string{
		"a.yaml": "matrix: {N: [1, 2, 3, 4]}\n" + passing, "bad.yaml": invalid, "f.yaml": failing, "other.yaml": "key: 1",
		"s.yaml": saving, "t.yaml": saving,
	})
	r := p.submit(".", "--device=cpu", "--shards=3", "--gpus=1", "--partition=test", "--time=10m", "--seed=7", "--sbatch=--comment=a b").
		ends(1, "bad.yaml:3:14", "y.npy has two writers", "passed over").
		reports("a[N=1]:passed a[N=2]:passed a[N=3]:passed a[N=4]:passed bad:error f:failed s:error t:error")
	if r.Problems != nil || r.Jobs[0].Seed != 7 || exists(p.path("y.npy")) {
		t.Errorf("the report is %+v, and y.npy is there: %v", r, exists(p.path("y.npy")))
	}
	p.submit("a.yaml", "--device=cpu", "--partition=none").ends(2, "invalid partition")
}

func testOddText(t *testing.T) {
	const odd = "a b'\"%j%%$HOME`touch x`$(touch x);\r\n#SBATCH --hold\n#PBS -h\n\x01\x1b\x81"
	for _, folder := range []string{odd, odd + `\`} {
		p := newProject(t, folder, map[string]string{"-" + odd + ".yaml": "name: j\n" + saving})
		p.submit("--device=cpu", "--out", odd, "--skip", "'\n%a", "--sbatch=--comment=' $x %j", "--", "-"+odd+".yaml").ends(0).reports("j:passed")
		work, _ := os.ReadDir(p.path(".gpujob-slurm"))
		log, _ := os.ReadFile(p.path(filepath.Join(".gpujob-slurm", work[0].Name(), "1.log")))
		if !exists(p.path(odd+"/y.npy")) || exists(p.path("x")) || !strings.Contains(string(log), "PASSED") {
			t.Errorf("the files are not where they belong; the log has %q", log)
		}
	}
}

func testKilled(t *testing.T) {
	p := newWaitingProject(t)
	submit := p.submit(".", "--device=cpu", "--shards=16")
	_, process := p.midway()
	if err := syscall.Kill(process, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	submit.ends(3, "was ended by signal 9", "its log is").reports("a:error m:error z:passed") // z is in another shard
}

func testCancelled(t *testing.T) {
	p := newWaitingProject(t)
	submit := p.submit(".", "--device=cpu", "--shards=1")
	job, _ := p.midway()
	slurmCommand(t, "scancel", job)
	if r := submit.ends(3, "was cancelled").reports("a:passed m:error z:error"); r.Interrupted {
		t.Error("the report says that the user interrupted it")
	}
}

func testRequeued(t *testing.T) {
	p := newWaitingProject(t)
	submit := p.submit(".", "--device=cpu", "--shards=1")
	job, _ := p.midway()
	job = taskID(t, job)
	slurmCommand(t, "scontrol", "requeue", job)
	eventually(t, "the task is pending again", func() bool {
		return slurmCommand(t, "squeue", "--noheader", "--format=%T", "--jobs="+job) == "PENDING"
	})
	testenv.Write(t, p.folder, "go", "")
	submit.ends(3, "was requeued").reports("a:passed m:passed z:passed")
}

func testEachNode(t *testing.T) {
	p := newProject(t, "p", map[string]string{"s.yaml": saving})
	r := p.submit(".", "--device=cpu", "--each-node=n[1-2],n1", "--out=out").ends(0).reports("s:passed s:passed")
	for n, node := range []string{"n1", "n2"} {
		if r.Jobs[n].Device.Host != node || !exists(p.path("out/"+node+"/y.npy")) {
			t.Errorf("%s has no result or no file of its own: %+v", node, r.Jobs[n].Device)
		}
	}
	p.submit(".", "--device=cpu", "--each-node=n2,n9").ends(2, "node n9 did not run").reports("s:passed s:error")
}

func testGPUs(t *testing.T) {
	toolkit := "--toolkit=" + hiptest.Toolkit(t)
	p := newProject(t, "p", map[string]string{"a.yaml": passing})
	p.submit(".", toolkit).ends(0, "a on hip:0 on n").reports("a:passed")
	p.submit(".", toolkit, "--each-node=n2").ends(0, "a on hip:0 on n2", "a on hip:1 on n2").reports("a:passed a:passed")
}

func testDiagnose(t *testing.T) {
	p := newProject(t, "p", map[string]string{"empty": ""})
	p.env = append(p.env, "HIPTEST_LINKS=25,10,25")
	flags := []string{"diagnose", "--toolkit=" + hiptest.Toolkit(t), "--only=host_link", "--set=LINK_BYTES=1000000", "--each-node=n2,n9"}
	lines := []string{"hip:0 on n2 (Strict GPU, 0000:c0:00.0): healthy", "hip:1 on n2 (Strict GPU, 0000:c1:00.0): UNHEALTHY: host_link: host to device is slow",
		"not diagnosed: node n9 did not run"}
	p.start("gpujob", flags...).ends(2, lines...)
	collect := p.start("gpujob", append(flags, "--detach")...).ends(2, "--collect").stdout.String()
	p.start("sh", "-c", collect).ends(2, lines...)
}

func testNoGPU(t *testing.T) {
	p := newProject(t, "p", map[string]string{"a.yaml": passing})
	p.env = append(p.env, "CUDA_VISIBLE_DEVICES=", "HIP_VISIBLE_DEVICES=") // for a machine that has a real one
	p.submit(".", "--gpus=0").ends(3, "no GPU can be used").reports("a:skipped")
}

func testInterrupted(t *testing.T) {
	p := newWaitingProject(t)
	submit := p.submit(".", "--device=cpu", "--shards=1")
	job, _ := p.midway()
	if err := submit.command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	submit.ends(130).reports("a:passed m:skipped z:skipped")
	eventually(t, "the task is cancelled", func() bool {
		return slurmCommand(t, "squeue", "--noheader", "--states=all", "--format=%T", "--jobs="+job) == "CANCELLED"
	})
}

func testDetached(t *testing.T) {
	p := newWaitingProject(t)
	collect := p.submit(".", "--device=cpu", "--shards=2", "--detach").ends(0, "gpujob submit --collect").stdout.String()
	p.midway()
	if exists(p.path("report.json")) {
		t.Error("a report was written before there were results")
	}
	testenv.Write(t, p.folder, "go", "")
	p.start("sh", "-c", collect).ends(0).reports("a:passed m:passed z:passed")

	// Neither Slurm nor the job files are needed any longer.
	folder := strings.Fields(collect)[3]
	later := newProject(t, "elsewhere", map[string]string{"empty": ""}).withStandIns()
	later.submit("--collect", folder).ends(0).reports("a:passed m:passed z:passed")
	later.submit("--collect", folder, "--junit", filepath.Join(folder, "submission.json")).ends(2, "which this command reads")
}
