problem-stripe_credentials_rejected-title = A Stripe rejeita a chave
problem-stripe_credentials_rejected-advice = A chave foi revogada, falta-lhe uma permissão, ou a conta foi desligada. Volte a ligar a Stripe na configuração da empresa; depois tudo retoma sozinho.
problem-stripe_unavailable-title = A Stripe não responde
problem-stripe_unavailable-advice = Nada se perde e não há nada a fazer: os pagamentos são lidos assim que voltar a responder.
problem-provider_credentials_rejected-title = O programa de faturação rejeita as credenciais
problem-provider_credentials_rejected-advice = Não estão a ser emitidos documentos. Guarde novas credenciais, ou volte a autorizar, na configuração da empresa; as vendas em espera seguem depois sozinhas.
problem-provider_unavailable-title = O programa de faturação não responde
problem-provider_unavailable-advice = As vendas aguardam por ordem e são emitidas assim que voltar a responder. Não as emita à mão sem depois associar aqui os documentos.
problem-provider_quota-title = O plano de faturação esgotou-se
problem-provider_quota-advice = A conta atingiu o limite de documentos, ou a licença caducou. Peça ao cliente que renove o plano; as vendas em espera seguem depois sozinhas.
problem-account_shared-title = Conta partilhada com outra empresa
problem-account_shared-advice = Outra empresa usa a mesma conta Stripe ou a mesma série, pelo que esta parou. Corrija a chave ou a série.
late-pending-title = Por faturar
late-pending-advice = Estas vendas aguardam o programa de faturação. Veja se a empresa está em pausa ou tem um problema.
late-draft-title = Rascunhos por finalizar
late-draft-advice = Um rascunho não é uma fatura. Finalize-os no programa de faturação; o Faturista dá por isso sozinho.
credits-proposed-title = Notas de crédito por aprovar
credits-proposed-advice = Há vendas faturadas que foram reembolsadas ou anuladas na Stripe. Confira cada nota de crédito proposta e aprove-a.
credits-approved-title = Notas de crédito em curso
credits-approved-advice = Foram aprovadas e ainda não estão emitidas. Se a empresa trabalha com rascunhos, finalize-os no programa de faturação.
credits-review-title = Notas de crédito paradas
credits-review-advice = Abra cada uma para ver porquê. Depois aprove-a de novo, associe uma feita à mão, ou dispense-a.
reason-payment_conflict-advice = Se o documento da outra venda a cobre, exclua esta. Caso contrário, passe o pagamento para aqui.
reason-invoice_missing-advice = Resolve-se sozinha se a fatura aparecer. Se sabe que não vai aparecer, emita a partir do pagamento.
reason-maybe_invoiced_elsewhere-advice = Veja se já existe documento. Se sim, associe-o; se não, emita-o, ou exclua a venda.
reason-paid_outside_stripe-advice = Se o dinheiro entrou e ninguém a faturou, emita pelo total. Caso contrário, associe o documento ou exclua-a.
reason-paid_differs-advice = Escolha entre emitir pelo total ou pelo valor pago, ou indique a retenção na fonte que o cliente fez.
reason-negative_amount-advice = Edite as linhas, mantendo o total. Se o próprio total for negativo, credite à mão a fatura anterior e exclua esta venda.
reason-amounts_inconsistent-advice = Confira a venda na Stripe e edite as linhas, mantendo o total.
reason-description_missing-advice = Defina uma descrição por omissão para a empresa, ou edite as linhas da venda.
reason-tax_missing-advice = Indique que IVA o preço inclui, ou que isenção se aplica.
reason-tax_unmapped-advice = Guarde a regra em falta. Serve para estas vendas e para as seguintes.
reason-tax_mapping_invalid-advice = Corrija a regra no mapa de IVA da empresa e tente novamente.
reason-exemptions_mixed-advice = Faça à mão um documento por isenção e associe-os, ou edite as linhas.
reason-series_missing-advice = Escolha uma série comunicada à AT para esse ano.
reason-exchange_rate_missing-advice = Indique o câmbio de venda de um banco em Portugal no dia do pagamento.
reason-tax_id_invalid-advice = Peça o NIF correto ao cliente e corrija-o, ou emita a consumidor final.
reason-tax_id_missing-advice = Peça o número de IVA ao cliente e indique-o.
reason-country_missing-advice = Indique o país do cliente.
reason-name_missing-advice = Indique o nome do cliente.
reason-provider_mismatch-advice = Veja no programa de faturação. Associe o documento se estiver certo, substitua-o se foi anulado, ou tente novamente depois de corrigir a causa.
reason-provider_refused-advice = Leia a resposta no histórico da venda, corrija a causa e tente novamente.
reason-provider_failed-advice = Tente novamente. O Faturista procura primeiro algum documento que uma tentativa anterior tenha deixado.
reason-outcome_unknown-advice = Veja no programa de faturação e diga o que encontrou. Nada é repetido até lá.
reason-draft_deleted-advice = Se nada foi emitido em vez dele, confirme e envie de novo. Caso contrário, associe esse documento.
reason-credit_exceeds-advice = Associe a nota de crédito que já existe, ou dispense esta.
reason-invoice_cancelled-advice = Substitua-a, associe a que foi feita no lugar dela, ou exclua a venda.
reason-stripe_failed-advice = Abra a venda na Stripe para ver se ainda existe e tente de novo.
reason-internal_error-advice = Tente de novo. Se voltar a falhar, avise quem trata do servidor.
reason-link_undone-advice = Associe o documento certo. Se não existir, confirme que deve ser emitido, ou exclua a venda.
queue-how-many = Quantos
count-waiting = { $count ->
    [one] 1 venda à espera
   *[other] { $count } vendas à espera
    }
check-draft-title = Já foi finalizado?
check-draft-about = O Faturista verifica os rascunhos de tempos a tempos. Assim verifica já.
check-draft = Verificar agora
forecast-documents = { $count ->
    [0] Não seria criado nenhum documento.
    [one] 1 venda recebe o seu documento, de { $total }.
   *[other] { $count } vendas recebem o seu documento, no total de { $total }.
    }
forecast-held = { $count ->
    [one] 1 fica sem documento:
   *[other] { $count } ficam sem documento:
    }
forecast-progress = Já foram verificadas { $planned } de { $total } vendas. Ainda nada foi emitido.
preview-follow-ups = { $count ->
    [one] O recibo ou o e-mail de 1 venda é enviado de novo.
   *[other] Os recibos ou os e-mails de { $count } vendas são enviados de novo.
    }
preview-already-invoiced = { $count ->
    [one] 1 venda já tem fatura, cujo número está no seu histórico. Uma nova seria a segunda fatura.
   *[other] { $count } vendas já têm fatura, cujo número está no histórico de cada uma. Uma nova seria a segunda fatura.
    }
preview-may-stop-again = { $count ->
    [one] 1 parou pela resposta do programa de faturação ou do VIES, e pode voltar a parar.
   *[other] { $count } pararam pela resposta do programa de faturação ou do VIES, e podem voltar a parar.
    }
preview-issue-documents = Emitir { $count } documentos
activation-none-waiting = Não há vendas à espera de serem emitidas.
activation-unplanned = { $count ->
    [one] Há 1 venda à espera. Não foi possível verificá-la agora.
   *[other] Há { $count } vendas à espera. Não foi possível verificá-las agora.
    }
queue-resolve = Resolver
