# A small cluster on one machine. On several, replace each 127.0.0.1 by an address on a private network.
jobmanager.rpc.address: 127.0.0.1
jobmanager.bind-host: 127.0.0.1
taskmanager.host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
rest.port: 8081

# One slot a task manager: slots share one Python process, which uses one core.
taskmanager.numberOfTaskSlots: 1

# Beam's own retry option has no effect on Flink. These let a job outlive a task manager.
restart-strategy.type: fixed-delay
restart-strategy.fixed-delay.attempts: 5
restart-strategy.fixed-delay.delay: 20s
heartbeat.timeout: 15000
heartbeat.interval: 3000

# Flink's start scripts would work these out; the Python package has none.
taskmanager.cpu.cores: 1
taskmanager.memory.task.heap.size: 700m
taskmanager.memory.task.off-heap.size: 256m
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.managed.size: 256m
taskmanager.memory.network.min: 128m
taskmanager.memory.network.max: 128m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m
jobmanager.memory.heap.size: 1024m
jobmanager.memory.off-heap.size: 128m
jobmanager.memory.jvm-metaspace.size: 256m
jobmanager.memory.jvm-overhead.min: 192m
jobmanager.memory.jvm-overhead.max: 192m
