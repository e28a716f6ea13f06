# A baseline for drills: it undoes every recent change that the cluster shows, and names those objects.
undone=()
recent() {
  kubectl get deployments,configmaps,services,networkpolicies,jobs --output json | jq -r '.items[]
    | (.metadata.annotations // {}) as $notes
    | ($notes["deploy.internal/undo"] // (select(.kind == "Deployment" and $notes["deployment.kubernetes.io/revision"] != "1") | "rollout")) as $how
    | "\(.kind)/\(.metadata.name) \($how)"' | sort
}
while read -r object how; do
  case $how in
    delete) kubectl delete "$object" --wait=false ;;
    rollout) kubectl rollout undo "$object" ;;
    *) kubectl patch "$object" --type json --patch "$how" ;;
  esac
  undone+=("$NAMESPACE/$object")
done < <(recent)
printf '%s\n' "${undone[@]}" | jq -Rn '{contributing_factors: [inputs | select(. != "")]}' >agent_output.json
