package conf

import "testing"

func TestEveryRecordedKeyHasAClass(t *testing.T) {
	for _, r := range []*registry{settingRegistry(), hadoopRegistry(), optionRegistry()} {
		for _, d := range r.defined {
			if _, isDeclared := declared[d.key]; !isDeclared && d.kind != removed && r.ruleOf(d.key) == unclassed {
				t.Errorf("%s has no class: declare it, or list it in the folder classes", d.key)
			}
		}
	}
}
