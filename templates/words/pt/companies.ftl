audit-tax_rule_saved = Guardou uma regra de IVA
audit-series_chosen = Escolheu uma série
refusal-provider_tax_unknown = O programa de faturação não tem nenhum imposto «{ $value }» acima de 0%. Escolha um da lista.
refusal-exempt_tax_missing = Não se sabe que imposto de 0% usar nas linhas isentas. Crie um no programa de faturação ou, se houver vários, escolha um no mapa de IVA da empresa.
refusal-rates_disagree = A Stripe cobrou { $charged }% e essa escolha é de { $mapped }%. Escolha uma com a mesma taxa.
refusal-series_unregistered = O programa de faturação não tem a série { $series } comunicada à AT para { $kind }. Comunique-a lá, ou escolha outra.
