package service

import (
	"rota/internal/core"
	"rota/internal/core/task"
)

func init() { onRestore(task.Reindex) }

// Indexer adds the next few hundred of a subject's things to the text index:
// those numbered above after. It returns the last number that it looked at, or
// 0 when none is left.
type Indexer func(c *core.Call, after int64) (last int64)

var indexers []Indexer

// onRestore registers how a subject's text becomes searchable again, since an
// export holds no index.
func onRestore(index Indexer) { indexers = append(indexers, index) }

// Indexers lists what a restored space needs to be searchable.
func Indexers() []Indexer { return indexers }
