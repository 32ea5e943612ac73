# Why a sale waits for a person, or was skipped.
reason-lines = { $count ->
    [one] (Linha { $lines }.)
   *[other] (Linhas { $lines }.)
    }
reason-zero_total = O total é zero, pelo que não há nada a faturar.
reason-before_start_date = Foi paga antes da data de início da empresa e pode ter sido faturada à mão.
reason-excluded = { $by ->
    [rule] Corresponde a uma das exclusões da empresa, pelo que é faturada por outro meio.
   *[person] Foi excluída por uma pessoa.
    }
reason-superseded = O pagamento passou a pertencer à venda { $sale }.
reason-payment_conflict = O pagamento já pertence à venda { $sale }.
reason-invoice_missing = O Checkout devia criar uma fatura Stripe para este pagamento, e ainda não apareceu nenhuma.
reason-maybe_invoiced_elsewhere = { $why ->
    [other_company] Outra empresa do gabinete recebeu este mesmo pagamento: as duas partilham a conta Stripe.
    [invoiced_by_other_company] Outra empresa do gabinete, que pode estar arquivada, já faturou este pagamento. O número da fatura está no histórico da venda. Exclua a venda, salvo se essa fatura for anulada.
    [explained_while_open] Foi justificada enquanto estava em aberto, pelo que pode ter sido faturada à mão.
    [finalised_before_choice] Estava em aberto quando a empresa passou a faturar na finalização, pelo que pode ter sido faturada à mão.
    [start_date_moved] Foi paga antes da data de início que a empresa tinha na altura, pelo que pode ter sido faturada à mão.
    [exclusion_removed] Estava abrangida por uma exclusão quando foi paga, pelo que pode ter sido faturada por outro meio.
    [invoiced_before_restore] Antes de ser restaurada uma cópia de segurança tinha uma fatura, que o Faturista não encontra no programa de faturação. Associe essa fatura: o número está no histórico da venda.
    [excluded_before_restore] Tinha sido excluída ou ignorada antes de ser restaurada uma cópia de segurança.
    [decided_before_restore] Alguém a tinha corrigido ou decidido antes de ser restaurada uma cópia de segurança, e isso perdeu-se.
    [records_lost] Foi paga antes de os dados serem restaurados ou mudados para este servidor, e entretanto alguém a pode ter excluído ou faturado à mão.
    [left_by_removed_company] Uma empresa entretanto reiniciada ou eliminada tinha-a excluído ou deixado por resolver, pelo que pode ter sido faturada por outro meio.
    [lookalike] O programa de faturação tem um documento parecido que não pertence a nenhuma venda ({ $documents }), pelo que pode ter sido faturada à mão.
    [partly_excluded] Só alguns dos produtos estão excluídos, pelo que pode ser faturada por outro meio, no todo ou em parte.
    [merchant_of_record] A Stripe é a vendedora registada, pelo que a empresa pode não ter de faturar.
    [connected_account] Foi feita pelo Stripe Connect para outra conta, pelo que a empresa pode não ser a vendedora.
   *[finalised_before_start] A fatura Stripe é anterior à data de início, pelo que pode ter sido faturada à mão.
    }
reason-paid_outside_stripe = Foi marcada como paga, mas o dinheiro não entrou pela Stripe.
reason-paid_differs = { $settlement ->
    [partial] Só foi paga em parte. É emitida automaticamente quando chegar o restante.
    [customer_balance] O saldo do cliente na Stripe tornou o valor pago diferente do total.
    [credit_note] Uma nota de crédito da Stripe reduziu o valor a pagar.
   *[payments] O valor pago é diferente do total.
    }
reason-negative_amount = Tem um crédito superior às linhas da mesma taxa, e um documento não pode ter valores negativos.
reason-amounts_inconsistent = { $check ->
    [rate] O IVA que a Stripe liquidou não corresponde à taxa.
    [levy] A Stripe cobrou um imposto que não é IVA, como uma taxa turística ou um valor fixo.
    [partial_tax] A Stripe tributou só parte do preço, ou usou uma média de taxas, e não diz como se reparte.
    [declared_tax] O pagamento indica um valor de IVA que a isenção por omissão ou a instrução permanente não daria.
    [several_taxes] A Stripe liquidou mais de um imposto na mesma linha.
   *[total] A soma das linhas não dá o total.
    }
reason-description_missing = Nada diz o que foi vendido, e a empresa não tem descrição por omissão.
reason-tax_missing = { $why ->
    [stripe_tax] O Stripe Tax devia calcular o IVA e não o fez, pelo que nada se aplica por omissão. Verifique o Stripe Tax e a morada do cliente na Stripe.
   *[no_data] A Stripe não tem dados de IVA desta venda, e { $buyer ->
        [eu_business] nenhuma instrução abrange uma empresa de outro país da UE. A isenção por omissão nunca a abrange.
        [other_business] nenhuma instrução abrange uma empresa de fora da UE. A isenção por omissão nunca a abrange.
        [eu_consumer] nenhuma instrução ou isenção por omissão abrange um particular de outro país da UE.
        [other_consumer] nenhuma instrução ou isenção por omissão abrange um particular de fora da UE.
       *[portugal] não se aplica nenhuma isenção por omissão.
        }
    }
reason-tax_unmapped = { $kind ->
    [taxed] Nenhuma regra cobre o IVA a { $rate }%
   *[untaxed] Nenhuma regra cobre vendas sem IVA pelo motivo «{ $reason }»
    } { $place ->
    [none] sem país indicado.
   *[named] em { $place }.
    }
reason-tax_mapping_invalid = { $provider_tax ->
    [exempt] O programa de faturação não tem taxa de 0%, ou tem várias e nenhuma foi escolhida.
   *[other] A taxa { $provider_tax } do programa de faturação já não existe, ou tem outra percentagem.
    }
reason-exemptions_mixed = Precisa de vários motivos de isenção ({ $codes }), e um documento só admite um.
reason-series_missing = { $choice ->
    [none] Não foi escolhida nenhuma série para { $year }.
   *[made] Não há série de { $kind } comunicada à AT para { $year } (escolhida: { $series }).
    }
reason-exchange_rate_missing = Não há câmbio do BCE para { $currency } no dia do pagamento.
reason-tax_id_invalid = O cliente indicou um NIF inválido, ou um NIF estrangeiro com morada em Portugal.
reason-tax_id_missing = A isenção { $exemption } exige o número de IVA do cliente.
reason-country_missing = A isenção { $exemption } exige o país do cliente, que não pode ser Portugal.
reason-name_missing = O cliente indicou o NIF, mas não o nome.
reason-provider_mismatch = { $document ->
    [draft] O rascunho criado pelo programa de faturação não correspondia à venda e foi eliminado:
   *[other] O programa de faturação já tem { $document }:
    } { $what ->
    [total] o total é diferente.
    [rounding] o total difere em um cêntimo, porque o programa arredonda a base e o IVA em separado. { rounding-cure }
    [vat] o IVA é diferente.
    [lines] as linhas ou as taxas são diferentes.
    [exemption] o motivo de isenção é diferente.
    [withholding] a retenção na fonte é diferente.
    [buyer] o NIF do cliente é diferente.
    [series] a série é diferente.
    [date] a data é diferente.
    [cancelled] foi anulado.
    [several] há mais de um documento para esta venda.
    [credit] é uma nota de crédito desta fatura, feita à mão, talvez para este mesmo reembolso.
    [receipt] é um recibo de outro valor.
   *[terms] o tipo ou as condições são diferentes.
    }
reason-provider_refused = O programa de faturação recusou-a. A resposta dele está no histórico.
reason-provider_failed = Todas as tentativas falharam, embora o programa de faturação responda a outros pedidos.
reason-outcome_unknown = { $step ->
    [receipt] A fatura foi emitida, mas não se sabe se o recibo também foi.
    [email] O documento foi emitido, mas não se sabe se o e-mail foi enviado.
    [decision] O que tinha sido decidido sobre esta venda perdeu-se com a chave-mestra ou foi apagado. Decida de novo, ou confirme que pode ser emitida com os dados da Stripe.
   *[account] A empresa mudou de conta de faturação quando havia um documento em curso na conta anterior. Elimine lá o rascunho, para que nada fique, antes de enviar de novo. Se foi lá emitido, não o envie de novo.
    }
reason-draft_deleted = O rascunho foi eliminado no programa de faturação.
reason-credit_exceeds = A fatura foi anulada, ou outras notas de crédito deixam menos do que esta precisa.
reason-zero_total-title = Total zero
reason-before_start_date-title = Anterior à data de início
reason-excluded-title = Excluída
reason-superseded-title = Substituída por outra venda
reason-payment_conflict-title = Pagamento em duas vendas
reason-invoice_missing-title = Fatura Stripe por aparecer
reason-maybe_invoiced_elsewhere-title = Talvez já faturada
reason-terms_undecided-title = Fatura a prazo, paga mais tarde
reason-terms_undecided = Foi paga mais de cinco dias úteis depois de finalizada na Stripe, e a empresa ainda não indicou quando fatura as vendas a prazo.
reason-terms_undecided-advice = Escolha quando a empresa fatura as vendas a prazo. Se já foi faturada à mão, associe o documento.
reason-voided-title = Anulada na Stripe
reason-voided = Foi anulada na Stripe antes de ter documento.
reason-awaits_payment-title = Aguarda pagamento
reason-awaits_payment = Está por pagar, e a empresa já não fatura na finalização. É retomada quando for paga.
reason-paid_outside_stripe-title = Paga fora da Stripe
reason-paid_differs-title = Valor pago diferente
reason-negative_amount-title = Valor negativo
reason-amounts_inconsistent-title = Valores incoerentes
reason-description_missing-title = Sem descrição
reason-tax_missing-title = Sem dados de IVA
reason-tax_unmapped-title = IVA sem regra
reason-tax_mapping_invalid-title = Regra de IVA desatualizada
reason-exemptions_mixed-title = Várias isenções
reason-series_missing-title = Série em falta
reason-exchange_rate_missing-title = Câmbio em falta
reason-tax_id_invalid-title = NIF inválido
reason-tax_id_missing-title = Número de IVA em falta
reason-country_missing-title = País em falta
reason-name_missing-title = Nome em falta
reason-provider_mismatch-title = Documento não confere
reason-provider_refused-title = Recusada pelo programa de faturação
reason-provider_failed-title = Tentativas esgotadas
reason-outcome_unknown-title = Resultado desconhecido
reason-draft_deleted-title = Rascunho eliminado
reason-credit_exceeds-title = Sem valor por creditar
reason-invoice_cancelled-title = Fatura anulada
reason-invoice_cancelled = A fatura { $document } foi anulada no programa de faturação, pelo que o pagamento ficou sem fatura.
reason-stripe_failed-title = A Stripe não devolve a venda
reason-stripe_failed = Todas as tentativas de a ler na Stripe falharam, embora a Stripe responda a outros pedidos.
reason-internal_error-title = Falha do Faturista
reason-internal_error = Todas as tentativas falharam no próprio Faturista. O erro está no histórico.
reason-link_undone-title = Associação desfeita
reason-link_undone = Uma pessoa desfez a associação desta venda a um documento feito à mão.
