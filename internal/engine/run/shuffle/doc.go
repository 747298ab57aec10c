// Package shuffle keeps the output of a stage for the stages that read it.
//
//	batches ─▶ Partitioner ─▶ Store.Write ─▶ blocks ─▶ Read (a Range of partitions), ReadMap or Concat
//	                └─▶ Sample ─▶ the bounds of ranges, and the heavy keys
//
// Vocabulary:
//
//   - A map task is a task of the stage that writes. Each calls Store.Write once.
//   - A Partitioning says in which partition a row belongs, and a Partitioner applies it to the batches of one map task.
//   - A block is what a map task leaves in the Store: one flat batch whose rows are ordered by partition, so that neighboring
//     partitions are a slice of it. It stays in memory, unserialized, while nobody else wants that memory.
//   - A piece is part of a block on disk, and the least that can be read from there. It has whole small partitions, or
//     part of a large one.
//   - The Space is all open stores, which move their blocks to disk when the pool is short of memory.
package shuffle
