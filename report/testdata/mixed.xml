<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="gpujob" tests="16" failures="2" errors="2" time="4.500">
 <testsuite name="gpujob hip:0" tests="12" failures="1" errors="1" time="0.144" skipped="1" hostname="node17">
  <properties>
   <property name="host" value="node17"></property>
   <property name="device" value="hip:0 AMD Instinct MI210"></property>
   <property name="arch" value="gfx90a"></property>
   <property name="pci" value="0000:03:00.0"></property>
   <property name="uuid" value="GPU-5e1f0"></property>
   <property name="driver" value="HIP 6.3.3"></property>
   <property name="gpujob" value="v1.2.3"></property>
  </properties>
  <testcase name="copy on hip:0" classname="jobs.copy" time="0.012">
   <system-out>  PASSED  compute  copy 1×64, 12 registers; B: 64 of 64 equal&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: 6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd</system-out>
  </testcase>
  <testcase name="matmul on hip:0" classname="jobs.matmul" time="0.012">
   <system-out>  PASSED  compute  matmul 1×64, 12 registers; B: 64 of 64 equal&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: f14bdf6076533540dc77604a4f43d62c460830a7911be00f7405891c51a6703e</system-out>
  </testcase>
  <testcase name="scan on hip:0" classname="jobs.scan" time="0.012">
   <system-out>  PASSED  compute  scan 1×64, 12 registers; B: 64 of 64 equal&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: 59ad1b2fc74287ded1bba7af67765d23ad4a49f1ae51902cc2ed3f8ebee96cfa</system-out>
  </testcase>
  <testcase name="scan on hip:0, repeat 1" classname="jobs.scan" time="0.012">
   <failure message="compute: B: 16 of 64 differ from A[i] + 42">FAILED compute (jobs/scan.yaml:12)&#xA;B: 16 of 64 differ from A[i] + 42&#xA;  i   actual         expected&#xA;  48  never written  90&#xA;  49  never written  91&#xA;  50  never written  92&#xA;  and 13 more&#xA;every mismatch was never written: does the grid cover the buffer?&#xA;repeat with: gpujob run jobs/scan.yaml --device hip:0&#xA;host: node17&#xA;device: hip:0 AMD Instinct MI210&#xA;arch: gfx90a&#xA;pci: 0000:03:00.0&#xA;uuid: GPU-5e1f0&#xA;driver: HIP 6.3.3&#xA;compiler: hipRTC 6.3&#xA;seed: 1&#xA;module kernels: 59ad1b2fc74287ded1bba7af67765d23ad4a49f1ae51902cc2ed3f8ebee96cfa</failure>
   <system-out>  FAILED  compute  jobs/scan.yaml:12&#xA;          scan 1×64, 12 registers&#xA;          B: 16 of 64 differ from A[i] + 42&#xA;            i   actual         expected&#xA;            48  never written  90&#xA;            49  never written  91&#xA;            50  never written  92&#xA;            and 13 more&#xA;          every mismatch was never written: does the grid cover the buffer?&#xA;          repeat with: gpujob run jobs/scan.yaml --device hip:0&#xA;compiler: hipRTC 6.3&#xA;seed: 1&#xA;module kernels: 59ad1b2fc74287ded1bba7af67765d23ad4a49f1ae51902cc2ed3f8ebee96cfa</system-out>
  </testcase>
  <testcase name="typo on hip:0" classname="jobs.typo" time="0.012">
   <error message="unknown key &#34;cuont&#34;">jobs/typo.yaml:4:18: unknown key &#34;cuont&#34;&#xA;  4 |   A: {type: f32, cuont: 64}&#xA;    |                  ^&#xA;  did you mean &#34;count&#34;?&#xA;host: node17&#xA;device: hip:0 AMD Instinct MI210&#xA;arch: gfx90a&#xA;pci: 0000:03:00.0&#xA;uuid: GPU-5e1f0&#xA;driver: HIP 6.3.3&#xA;compiler: hipRTC 6.3&#xA;seed: 0</error>
   <system-out>jobs/typo.yaml:4:18: unknown key &#34;cuont&#34;&#xA;  4 |   A: {type: f32, cuont: 64}&#xA;    |                  ^&#xA;  did you mean &#34;count&#34;?&#xA;  ERROR   see above&#xA;compiler: hipRTC 6.3&#xA;seed: 0</system-out>
  </testcase>
  <testcase name="huge on hip:0" classname="jobs.huge" time="0.012">
   <skipped message="it needs 80 GiB"></skipped>
   <system-out>  SKIPPED it needs 80 GiB&#xA;compiler: hipRTC 6.3&#xA;seed: 0</system-out>
  </testcase>
  <testcase name="saxpy[T=float,N=1024] on hip:0" classname="jobs.saxpy" time="0.012">
   <system-out>  PASSED  compute  saxpy 1×64, 12 registers; B: 64 of 64 equal&#xA;          compute: median 10.24 µs, spread 0.4%, 21 samples, 1.2 TB/s (73% of peak)&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: c00b0152ead2fd6dafb9b3483d08406a970d8ff2cf6b85e6ace8e8ac8430ba04</system-out>
  </testcase>
  <testcase name="saxpy[T=float,N=2048] on hip:0" classname="jobs.saxpy" time="0.012">
   <system-out>  PASSED  compute  saxpy 1×64, 12 registers; B: 64 of 64 equal&#xA;          compute: median 20.48 µs, spread 0.4%, 21 samples, 1.2 TB/s (73% of peak)&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: c00b0152ead2fd6dafb9b3483d08406a970d8ff2cf6b85e6ace8e8ac8430ba04</system-out>
  </testcase>
  <testcase name="saxpy[T=float,N=4096] on hip:0" classname="jobs.saxpy" time="0.012">
   <system-out>  PASSED  compute  saxpy 1×64, 12 registers; B: 64 of 64 equal&#xA;          compute: median 40.96 µs, spread 0.4%, 21 samples, 1.2 TB/s (73% of peak)&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: c00b0152ead2fd6dafb9b3483d08406a970d8ff2cf6b85e6ace8e8ac8430ba04</system-out>
  </testcase>
  <testcase name="saxpy[T=double,N=1024] on hip:0" classname="jobs.saxpy" time="0.012">
   <system-out>  PASSED  compute  saxpy 1×64, 12 registers; B: 64 of 64 equal&#xA;          compute: median 24.58 µs, spread 0.4%, 21 samples, 1.2 TB/s (73% of peak)&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: c00b0152ead2fd6dafb9b3483d08406a970d8ff2cf6b85e6ace8e8ac8430ba04</system-out>
  </testcase>
  <testcase name="saxpy[T=double,N=2048] on hip:0" classname="jobs.saxpy" time="0.012">
   <system-out>  PASSED  compute  saxpy 1×64, 12 registers; B: 64 of 64 equal&#xA;          compute: median 49.15 µs, spread 0.4%, 21 samples, 1.2 TB/s (73% of peak)&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: c00b0152ead2fd6dafb9b3483d08406a970d8ff2cf6b85e6ace8e8ac8430ba04</system-out>
  </testcase>
  <testcase name="saxpy[T=double,N=4096] on hip:0" classname="jobs.saxpy" time="0.012">
   <system-out>  PASSED  compute  saxpy 1×64, 12 registers; B: 64 of 64 equal&#xA;          compute: median 98.3 µs, spread 0.4%, 21 samples, 1.2 TB/s (73% of peak)&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: c00b0152ead2fd6dafb9b3483d08406a970d8ff2cf6b85e6ace8e8ac8430ba04</system-out>
  </testcase>
 </testsuite>
 <testsuite name="gpujob hip:1" tests="4" failures="1" errors="1" time="0.048" skipped="1" hostname="node17">
  <properties>
   <property name="host" value="node17"></property>
   <property name="device" value="hip:1 AMD Instinct MI210"></property>
   <property name="arch" value="gfx90a"></property>
   <property name="pci" value="0000:04:00.0"></property>
   <property name="uuid" value="GPU-5e1f1"></property>
   <property name="driver" value="HIP 6.3.3"></property>
   <property name="gpujob" value="v1.2.3"></property>
  </properties>
  <testcase name="copy on hip:1" classname="jobs.copy" time="0.012">
   <system-out>  PASSED  compute  copy 1×64, 12 registers; B: 64 of 64 equal&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: 6f5a6034e770acbfb3f797e6a7eb7948d470d45f9928f92b7d72dc7c45e6d0cd</system-out>
  </testcase>
  <testcase name="matmul on hip:1" classname="jobs.matmul" time="0.012">
   <failure message="compute: C: 319 of 16384 differ from A[row][col] * 2">FAILED compute (jobs/matmul.yaml:12)&#xA;C: 319 of 16384 differ from A[row][col] * 2&#xA;  i             actual               expected&#xA;  0 [0][0]      1.0002 (0x3f80068e)  1 (0x3f800000)&#xA;  126 [0][126]  17.5 (0x418c0000)    14 (0x41600000)&#xA;  and 317 more&#xA;worst error: 3.5 absolute, 0.25 relative, 2097152 ULP&#xA;repeat with: gpujob run jobs/matmul.yaml --device hip:1&#xA;host: node17&#xA;device: hip:1 AMD Instinct MI210&#xA;arch: gfx90a&#xA;pci: 0000:04:00.0&#xA;uuid: GPU-5e1f1&#xA;driver: HIP 6.3.3&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: f14bdf6076533540dc77604a4f43d62c460830a7911be00f7405891c51a6703e</failure>
   <system-out>  FAILED  compute  jobs/matmul.yaml:12&#xA;          matmul 1×64, 12 registers&#xA;          | tile 7 is ragged&#xA;          | tile 15 is ragged&#xA;          C: 319 of 16384 differ from A[row][col] * 2&#xA;            i             actual               expected&#xA;            0 [0][0]      1.0002 (0x3f80068e)  1 (0x3f800000)&#xA;            126 [0][126]  17.5 (0x418c0000)    14 (0x41600000)&#xA;            and 317 more&#xA;          worst error: 3.5 absolute, 0.25 relative, 2097152 ULP&#xA;          repeat with: gpujob run jobs/matmul.yaml --device hip:1&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: f14bdf6076533540dc77604a4f43d62c460830a7911be00f7405891c51a6703e</system-out>
  </testcase>
  <testcase name="typo on hip:1" classname="jobs.typo" time="0.012">
   <error message="unknown key &#34;cuont&#34;">jobs/typo.yaml:4:18: unknown key &#34;cuont&#34;&#xA;  4 |   A: {type: f32, cuont: 64}&#xA;    |                  ^&#xA;  did you mean &#34;count&#34;?&#xA;host: node17&#xA;device: hip:1 AMD Instinct MI210&#xA;arch: gfx90a&#xA;pci: 0000:04:00.0&#xA;uuid: GPU-5e1f1&#xA;driver: HIP 6.3.3&#xA;compiler: hipRTC 6.3&#xA;seed: 0</error>
   <system-out>jobs/typo.yaml:4:18: unknown key &#34;cuont&#34;&#xA;  4 |   A: {type: f32, cuont: 64}&#xA;    |                  ^&#xA;  did you mean &#34;count&#34;?&#xA;  ERROR   see above&#xA;compiler: hipRTC 6.3&#xA;seed: 0</system-out>
  </testcase>
  <testcase name="tail on hip:1" classname="jobs.tail" time="0.012">
   <skipped message="known failure: the tail is not done yet"></skipped>
   <system-out>  FAILED  compute  jobs/tail.yaml:12&#xA;          tail 1×64, 12 registers&#xA;          B: 16 of 64 differ from A[i] + 42&#xA;            i   actual         expected&#xA;            48  never written  90&#xA;            49  never written  91&#xA;            50  never written  92&#xA;            and 13 more&#xA;          every mismatch was never written: does the grid cover the buffer?&#xA;  KNOWN FAILURE the tail is not done yet&#xA;compiler: hipRTC 6.3&#xA;seed: 0&#xA;module kernels: 0c62f876ef1dea830de9f32c2f4b46dd6d74d50d15896e09ef5a2fcd4ac7e1d7</system-out>
  </testcase>
 </testsuite>
</testsuites>
