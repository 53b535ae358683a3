#!/usr/bin/env bash
# Prints the model card's ablation table. Each row leaves one thing out, and is calibrated anew
# for imagery alone. Networks are trained briefly, so they compare with the brief baseline.
set -euo pipefail
data=$1 python=$2 cases=$3 work=$4
mkdir -p "$work"

# row NAME FIELD_AUC CALIBRATE_FLAGS...
row() {
	bin/burnscar calibrate --mode imagery --cases "$cases" --out "$work/calibrated" "${@:3}" | awk -v name="$1" -v auc="$2" '
		NF != 3 || /-missed / { next }
		{ kind = /^quiet-/ ? "quiet" : /^simulated-/ ? "simulated" : /-(faint|drying|greening) / ? "altered" : "real" }
		{ sum[kind] += kind == "quiet" ? $3 : $2; count[kind]++ }
		END { printf "| %s | %.1f | %.1f | %.1f | %.2f | %s |\n", name, sum["real"] / count["real"], sum["altered"] / count["altered"],
			sum["simulated"] / count["simulated"], sum["quiet"] / count["quiet"], auc }'
}

# trained NAME TRAIN_FLAGS...
trained() {
	local auc
	auc=$(bin/burnscar train --data "$data" --python "$python" --out "$work/network" "${@:2}" 2>"$work/train.log" | sed -nE 's/.*AUC ([0-9.]+) .*/\1/p')
	row "$1" "$auc" --model "$work/network"
}

echo "| Model | Real fires | Altered copies | Simulated fires | False alarms, % | Punjab AUC |"
echo "|---|---|---|---|---|---|"
row "As shipped" ""
row "No drift" "" --without drift
row "No change term" "" --without change
row "No patches" "" --without patches
row "None of the three, as in the paper" "" --without drift change patches
brief=(--observations 100000 --epochs 4)
trained "Brief training" "${brief[@]}"
trained "Brief, with plain char only" "${brief[@]}" --without varied-burns
trained "Brief, with no made-up negatives" "${brief[@]}" --without confusers
trained "Brief, with no Punjab fields" "${brief[@]}" --without fields
trained "The paper's recipe, cut short" --recipe paper --observations 20000 --epochs 4
